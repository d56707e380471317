"""The demo: the sample marketplace in a home of its own."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_data_path

from common.progress import Progress
from sortiment.config.home import kept_secret

REAL_INSTALLATION = (
    "DATABASE_URL",
    "REDIS_URL",
    "SORTIMENT_OIDC_ISSUER",
    "SORTIMENT_PUBLIC_URL",
    "SORTIMENT_SECOND_FACTOR",
    "SORTIMENT_SECRET_KEY",
    "SORTIMENT_STAFF_PASSWORDS",
    "SORTIMENT_STORAGE",
)


def enter_demo_home() -> Path:
    """Point this process and its children at the demo. Must come before Django is set up."""
    home = user_data_path("sortiment-demo")
    for name in REAL_INSTALLATION:
        os.environ.pop(name, None)
    # A first look should not wait for a download of 470 MB.
    os.environ.setdefault("SORTIMENT_SENTENCE_ENCODER", "none")
    os.environ.update(SORTIMENT_HOME=str(home), SORTIMENT_SYNTHETIC_SAMPLE="true")
    # Drawn pictures teach little, and a visitor is waiting.
    os.environ.setdefault("SORTIMENT_PHOTO_TRAINING_BUDGET", "40")
    return home


def load_sample(*, size: int, progress: Progress) -> None:
    """On the first start only: what a visitor has uploaded or decided since is kept."""
    from django.utils import timezone

    from catalog.models import Offer
    from catalog.policies.definitions import definition_of
    from catalog.policies.services import set_policies
    from catalog.sellers import mark_own
    from feeds.importing.offers import import_offers
    from recall.events.intake import import_events
    from recall.relations import import_relations
    from sortiment.demo.sample import market, shoppers, shops

    if Offer.objects.exists():
        return
    mark_own(name=shops.OWN_SELLER)
    # The photo network regroups a fifth of so small a catalog, and would await approval.
    set_policies(values={"hold_from": str(max(size // 5, definition_of("hold_from").default))})
    with tempfile.TemporaryDirectory() as folder:
        offers, events, relations = (
            Path(folder, f"{name}.csv") for name in ("offers", "events", "relations")
        )
        progress.stage("Drawing the sample")
        made = market.write_offers(offers, size=size, photos=True, faults=True, particulars=True)
        shoppers.write_events(events, made, now=timezone.now())
        shoppers.write_relations(relations)
        import_offers(offers, progress=progress)
        import_events(events, progress=progress)
        import_relations(relations, progress=progress)


def sign_ins(home: Path) -> list[tuple[str, str]]:
    """One user of each role, with passwords that work and are the same at every start."""
    from access.models import Role, User
    from access.passwords import random_password
    from access.services import reset_password
    from catalog.sellers import get_or_create_seller
    from sortiment.demo.sample.shops import PORTAL_SELLER

    accounts = []
    for role in (Role.ADMIN.value, Role.CURATOR.value, Role.SELLER.value):
        password = kept_secret(home / f"{role}-password", make=random_password)
        seller_id = get_or_create_seller(PORTAL_SELLER).pk if role == Role.SELLER else None
        user, _ = User.objects.get_or_create(
            username=role, defaults={"role": role, "seller_id": seller_id}
        )
        if not user.check_password(password):
            reset_password(user=user, password=password)
        accounts.append((role, password))
    return accounts
