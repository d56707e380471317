"""Running an installation: serving, backups, the doctor and clean-up."""
