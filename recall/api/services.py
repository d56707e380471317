from collections.abc import Sequence

from rest_framework.exceptions import ValidationError

from access.api.problems import in_words
from catalog.selectors import offer_ids_by_name
from catalog.text import quoted
from common.errors import Refused
from feeds.reports import Report
from recall.api.selectors import offers_standing_for
from recall.api.serializers import Values
from recall.events.intake import Intake, named_offer
from recall.events.times import Clock


def store_batch(events: Sequence[Values | ValidationError]) -> Report:
    """The report's rows are places in the batch, from 0."""
    sound = [event for event in events if isinstance(event, dict)]
    by_product = offers_standing_for({each["product"] for each in sound if each.get("product")})
    by_name = offer_ids_by_name((each["seller"], each["id"]) for each in sound if each.get("id"))

    def offer_of(event: Values) -> int:
        if not (product := event.get("product")):
            return named_offer(by_name, event["seller"], event["id"])
        if product not in by_product:
            raise Refused(f"There is no product {quoted(product)}.")
        return by_product[product]

    report, intake = Report(), Intake(Clock())
    for place, event in enumerate(events):
        try:
            if isinstance(event, ValidationError):
                raise Refused(in_words(event.detail))
            intake.add(
                user=event["user"],
                offer=offer_of(event),
                event=event["event"],
                timestamp=event["timestamp"],
            )
        except Refused as refusal:
            report.reject(place, None, str(refusal))
    intake.store(report)
    return report
