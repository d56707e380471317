"""Keeping a message in the database, and showing it in its reader's language."""

import json
from collections.abc import Mapping
from typing import Any

from django.db import models
from django.utils.formats import number_format
from django.utils.translation import gettext

from common.messages import Message, pack, unpack

_STORED_MARK = '{"text": '


def worded(message: object, columns: Mapping[str, str] | None = None) -> str:
    """A message or an error in the reader's language. `columns` has their own name for ours."""
    message = str(message)
    if not isinstance(message, Message) or not message.values:
        return gettext(message)

    def shown(name: str, value: str | int) -> str:
        if isinstance(value, Message):
            return worded(value, columns)
        if not isinstance(value, str):
            return number_format(value, force_grouping=True)
        return columns.get(value, value) if columns and name == "column" else value

    return gettext(message.text) % {n: shown(n, value) for n, value in message.values.items()}


class MessageField(models.TextField):
    """Keeps a Message as JSON, and any other text as it is."""

    def get_prep_value(self, value: Any) -> Any:
        packed = pack(value) if isinstance(value, str) else value
        return json.dumps(packed) if isinstance(packed, dict) else packed

    def from_db_value(self, value: str | None, *_: Any) -> str | None:
        return unpack(json.loads(value)) if value and value.startswith(_STORED_MARK) else value
