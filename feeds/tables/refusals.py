"""What a file past a limit is told, whatever its format."""

from catalog import limits
from common.errors import Refused
from common.messages import Message


def too_many_rows() -> Refused:
    return Refused(
        Message(
            "The file has more than %(most)s rows. Send it in parts.",
            "too_many_rows",
            most=limits.ROWS,
        )
    )


def too_many_columns() -> Refused:
    return Refused(
        Message("The file has more than %(most)s columns.", "too_many_columns", most=limits.COLUMNS)
    )


def row_too_long(number: int) -> Refused:
    return Refused(
        Message(
            "Row %(row)s is longer than %(most)s characters.",
            "row_too_long",
            row=str(number),
            most=limits.ROW_LENGTH,
        )
    )


def item_too_long() -> Refused:
    return Refused(
        Message(
            "An item is longer than %(most)s characters.", "row_too_long", most=limits.ROW_LENGTH
        )
    )


def too_deep() -> Refused:
    return Refused(
        Message(
            "The data is nested more than %(most)s levels deep.", "too_deep", most=limits.NESTING
        )
    )


def too_large() -> Refused:
    most = limits.FILE_BYTES // limits.MEGABYTE
    return Refused(
        Message(
            "The file is larger than %(most)s MB. Send it in parts.", "file_too_large", most=most
        )
    )


def too_large_unpacked() -> Refused:
    most = limits.UNPACKED_BYTES // limits.MEGABYTE
    return Refused(
        Message(
            "The file unpacks to more than %(most)s MB. Send it in parts.",
            "file_too_large",
            most=most,
        )
    )
