"""Codes from an authenticator app, beside a password."""
