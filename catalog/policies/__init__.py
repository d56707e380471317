"""The settings that admins adjust, by category."""
