from access.api.parsing import BoundedJSONParser
from recall.api import limits


class EventsParser(BoundedJSONParser):
    most_bytes = limits.BODY_BYTES
