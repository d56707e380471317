"""Single sign-on for staff, by OpenID Connect."""
