"""Turns whatever went wrong into a sentence. A traceback is for developers, and goes to a file."""

import logging
import traceback

from common.errors import Refused
from sortiment.config.home import open_home, private_file
from sortiment.config.logs import without_secrets


class BriefFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        cause = f". {explain(error)}" if error else ""
        return without_secrets(f"{label}{record.getMessage()}{cause}")


def explain(error: BaseException) -> str:
    from django.core.exceptions import ImproperlyConfigured, ValidationError
    from django.db import DatabaseError, InterfaceError, OperationalError

    from jobs.room import NoRoom

    match error:
        case Refused() | ImproperlyConfigured() | NoRoom():
            return str(error)
        case ValidationError():
            return " ".join(error.messages)
        case OSError(filename=name) if name:
            return f"Cannot use {name}: {error.strerror}."
        case UnicodeEncodeError(reason="surrogates not allowed"):
            return "An argument is not valid text in this terminal's encoding."
        case MemoryError():
            return "Out of memory."
        case _ if isinstance(error, OperationalError | InterfaceError) or (
            type(error) is DatabaseError  # SQLite's word for a damaged file
        ):
            cause = str(error).strip().partition("\n")[0]
            return f"Cannot use the database: {cause}"
    return f"Unexpected {type(error).__name__}: {error}{_keep_traceback(error)}"


def _keep_traceback(error: BaseException) -> str:
    try:
        path = private_file(open_home() / "last-error.txt")
        details = without_secrets("".join(traceback.format_exception(error)))
        path.write_text(details, errors="replace")
    except OSError:
        return ""
    return f" (details in {path})"
