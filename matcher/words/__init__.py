"""The admins' word lists, and the attributes that are read from titles."""
