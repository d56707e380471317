from django.utils.crypto import get_random_string

# Nothing that is misread when copied from a terminal, and nothing that a double click splits.
LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def random_password(length: int = 16) -> str:
    return get_random_string(length, LETTERS)
