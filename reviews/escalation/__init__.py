"""Items that curators pass to the admins."""
