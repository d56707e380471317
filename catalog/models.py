import secrets
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from catalog import limits, lookups  # noqa: F401 (it registers `among`)
from catalog.text import searchable

_ID_LETTER_OF_BYTE = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ" * 8


def new_public_id() -> str:
    """Sixty random bits, so that an id brought from another system cannot meet one by chance."""
    return "P-" + secrets.token_bytes(12).translate(_ID_LETTER_OF_BYTE).decode()


class Seller(models.Model):
    name = models.CharField(max_length=limits.NAME_LENGTH, unique=True)
    is_own = models.BooleanField(default=False, help_text="The shop itself, not a partner.")
    # While it is suspended, its offers are not shown and are no evidence.
    suspended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name


class StandingChange(models.Model):
    """Who suspended or reinstated a seller, and why. Without an admin, a command did."""

    seller = models.ForeignKey(Seller, models.CASCADE, related_name="standing_changes")
    suspended = models.BooleanField()
    reason = models.TextField(blank=True)
    admin = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"seller {self.seller_id} {'suspended' if self.suspended else 'reinstated'}"


class CurrentCategories(models.Manager["Category"]):
    def get_queryset(self) -> models.QuerySet["Category"]:
        return super().get_queryset().filter(is_retired=False)


class Category(models.Model):
    """A merged or retired one is kept out of sight, since feeds, decisions and models name it.

    Its parent is then its successor, or none. `catalog.filing.Filing` says where an offer goes.
    """

    class Origin(models.TextChoices):
        FEED = "feed"
        ADMIN = "admin"
        FILE = "file"

    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="children"
    )
    name = models.CharField(max_length=limits.CATEGORY_PATH_LENGTH)
    path = models.CharField(max_length=limits.CATEGORY_PATH_LENGTH)
    # The marketplace's own id, or empty.
    external_id = models.CharField(
        max_length=limits.NAME_LENGTH, blank=True, default="", db_default=""
    )
    origin = models.CharField(max_length=5, choices=Origin, default="feed", db_default="feed")
    is_retired = models.BooleanField(default=False, db_default=False)
    # While its offers follow a change of the tree: the key of the last one that has.
    refiled_up_to = models.BigIntegerField(null=True, blank=True)

    objects = CurrentCategories()
    with_retired = models.Manager()  # noqa: DJ012 (the default manager must come first)

    class Meta:
        ordering = ("path",)
        verbose_name_plural = "categories"
        constraints = (
            models.UniqueConstraint(
                fields=("path",), condition=models.Q(is_retired=False), name="one_category_per_path"
            ),
            models.UniqueConstraint(
                fields=("external_id",),
                condition=models.Q(is_retired=False) & ~models.Q(external_id=""),
                name="one_category_per_id",
            ),
        )

    def __str__(self) -> str:
        return self.path


class FormerPath(models.Model):
    """A path that a category once had, and that feeds may still send."""

    path = models.CharField(max_length=limits.CATEGORY_PATH_LENGTH, unique=True)
    category = models.ForeignKey(Category, models.CASCADE, related_name="former_paths")

    def __str__(self) -> str:
        return self.path


class SplitRule(models.Model):
    """What is sent to `category` with one of these words in its title is filed in `part`."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="split_rules")
    part = models.ForeignKey(Category, models.CASCADE, related_name="+")
    words = models.JSONField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"category {self.category_id} to {self.part_id}"


class Product(models.Model):
    """A public id. It either holds offers or redirects, in one hop, to a product that does."""

    public_id = models.CharField(max_length=limits.NAME_LENGTH, unique=True, default=new_public_id)
    imported = models.BooleanField(default=False)
    # The id goes wherever this offer goes. If the offer turns into other goods, an offer that
    # stays behind takes its place. An imported id follows its imported offers instead.
    founder = models.ForeignKey(
        "Offer", models.PROTECT, null=True, blank=True, related_name="founded_products"
    )
    redirect_to = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="redirects"
    )
    # How many offers it holds, unless it redirects. The catalog is listed in this order.
    size = models.PositiveIntegerField(default=1, db_default=1)

    class Meta:
        indexes = (
            models.Index(
                fields=("-size", "id"),
                condition=models.Q(redirect_to=None),
                name="products_by_size",
            ),
        )

    def __str__(self) -> str:
        return self.public_id


class Condition(models.TextChoices):
    """From best to worst. An offer that states none counts as new."""

    NEW = "new", pgettext_lazy("condition", "New")
    REFURBISHED = "refurbished", pgettext_lazy("condition", "Refurbished")
    USED = "used", pgettext_lazy("condition", "Used")
    OTHER = "other", pgettext_lazy("condition", "Other")


class Photo(models.Model):
    """A picture, named by the hash of the file that it came in. The size is the stored copy's."""

    sha256 = models.CharField(max_length=64, unique=True)
    width = models.PositiveSmallIntegerField()
    height = models.PositiveSmallIntegerField()
    # When the clean-up first found that nothing names it.
    unused_since = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.sha256


class PhotoSource(models.Model):
    """A web address, or a local file as it was when read, and what came of it."""

    key = models.CharField(max_length=32, unique=True)
    address = models.TextField()
    host = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="sources")
    note = models.TextField(blank=True, help_text="Why there is no photo.")
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When to fetch it. Empty once settled."
    )

    class Meta:
        indexes = (models.Index(fields=("host", "due_at"), name="photos_due_by_host"),)

    def __str__(self) -> str:
        return self.address


class Offer(models.Model):
    """One seller's listing: the row as it was sent, and beside it the cleaned values."""

    # The unique constraint's index begins with the seller.
    seller = models.ForeignKey(Seller, models.PROTECT, related_name="offers", db_index=False)
    external_id = models.CharField(max_length=limits.NAME_LENGTH)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    description = models.TextField(blank=True)
    brand = models.TextField(blank=True)
    gtin = models.CharField(max_length=14, blank=True)
    mpn = models.TextField(blank=True)
    price = models.DecimalField(
        max_digits=limits.PRICE_DIGITS, decimal_places=limits.PRICE_DECIMALS, null=True, blank=True
    )
    currency = models.CharField(max_length=3, blank=True)
    # The one in force: a curator's correction, else what the sent name is mapped to, else as sent.
    category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="offers"
    )
    product_type = models.TextField(blank=True)
    image_link = models.TextField(blank=True)
    available = models.BooleanField(default=True)
    condition = models.CharField(max_length=16, choices=Condition, blank=True)
    shipping_price = models.DecimalField(
        max_digits=limits.PRICE_DIGITS, decimal_places=limits.PRICE_DECIMALS, null=True, blank=True
    )
    delivery_days = models.PositiveSmallIntegerField(null=True, blank=True)
    item_group_id = models.TextField(blank=True)
    product_kind = models.TextField(blank=True)
    tags = models.JSONField(default=list, blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    sent = models.JSONField(default=dict, blank=True)
    # The start and end of a sale that are yet to come: [[Unix seconds, amount, as written], ...].
    later_prices = models.JSONField(null=True, blank=True)

    # Of everything above, so that an import knows an unchanged row without loading it.
    digest = models.CharField(max_length=32, blank=True)
    search_text = models.TextField(blank=True)
    # Rises with every change but one of stock, shipping or delivery alone.
    revision = models.PositiveIntegerField(default=1)
    # How many of those rises came of a new price alone: the rest changed the content.
    repricings = models.PositiveIntegerField(default=0, db_default=0)
    updated_at = models.DateTimeField(default=timezone.now)
    # A withdrawn offer is not available, stays in its product, and is listed again when sent again.
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # It is withdrawn because the import that created it was reverted, and is no evidence.
    is_reverted = models.BooleanField(default=False, db_default=False)
    # When the first of `later_prices` takes effect.
    price_due_at = models.DateTimeField(null=True, blank=True)
    # When the request arrived that last sent or withdrew the whole offer and, in Unix seconds by
    # column, those that changed a part since. An earlier request that is applied late yields.
    set_at = models.DateTimeField(null=True, blank=True)
    patched_at = models.JSONField(null=True, blank=True)

    # What came of the first of its photos, which is the one that matching uses.
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="offers")
    photo_note = models.TextField(blank=True)

    sent_category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="+"
    )
    corrected_category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # A curator's marks, which hold until the seller sends another photo or price.
    photo_is_wrong = models.BooleanField(default=False, db_default=False)
    price_is_wrong = models.BooleanField(default=False, db_default=False)
    # Remembered, because the same picture under a new address is no correction.
    rejected_photo = models.ForeignKey(
        Photo, models.PROTECT, null=True, blank=True, related_name="+"
    )

    product = models.ForeignKey(Product, models.PROTECT, related_name="offers")
    imported_product = models.ForeignKey(
        Product, models.PROTECT, null=True, blank=True, related_name="imported_offers"
    )

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("seller", "external_id"), name="offer_name_is_unique"),
        )
        indexes = (
            models.Index(
                fields=("price_due_at",),
                condition=models.Q(price_due_at__isnull=False),
                name="offers_with_a_price_due",
            ),
        )

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = searchable(self.title, self.brand, self.mpn, self.gtin, self.external_id)
        super().save(*args, **kwargs)

    @property
    def trusted_price(self) -> Decimal | None:
        return None if self.price_is_wrong else self.price

    @property
    def trusted_photo(self) -> Photo | None:
        return None if self.photo_is_wrong else self.photo


class SearchText(models.Model):
    """A copy of `Offer.search_text`, which PostgreSQL indexes. See `catalog.search_index`."""

    id = models.BigIntegerField(primary_key=True)  # the offer's
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class CategoryName(models.Model):
    """What one seller means by a category that it sends. Mapped to itself, it is a real one."""

    seller = models.ForeignKey(Seller, models.CASCADE, related_name="category_names")
    sent_category = models.ForeignKey(Category, models.PROTECT, related_name="+")
    category = models.ForeignKey(Category, models.PROTECT, related_name="+")

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("seller", "sent_category"), name="name_mapped_once"),
        )

    def __str__(self) -> str:
        return f"seller {self.seller_id}: category {self.sent_category_id} is {self.category_id}"


class OfferPhoto(models.Model):
    """One of the photos that an offer names. The main one has position 0."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="photo_links", db_index=False)
    position = models.PositiveSmallIntegerField()
    source = models.ForeignKey(PhotoSource, models.PROTECT, related_name="links")

    class Meta:
        ordering = ("position",)
        constraints = (
            models.UniqueConstraint(fields=("offer", "position"), name="one_photo_per_position"),
        )

    def __str__(self) -> str:
        return f"offer {self.offer_id}: photo {self.position}"


class Choice(models.Model):
    """A curator's title or photo for a product. An offer carries it through merges and splits.

    Of those that a product's offers carry and that have not ended, the newest counts.
    """

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="choices")
    # Either a title or a photo.
    title = models.CharField(max_length=limits.TITLE_LENGTH, blank=True)
    search_text = models.TextField(blank=True)
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="+")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Ended by nobody, it was about goods that the offer's id no longer names.
    ended_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    ended_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title or f"photo {self.photo_id}"


class Move(models.Model):
    """An offer changed product, and why. Append-only."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="moves")
    from_product = models.ForeignKey(Product, models.PROTECT, related_name="moves_out")
    to_product = models.ForeignKey(Product, models.PROTECT, related_name="moves_in")
    source = models.CharField(max_length=16)
    reference = models.TextField(blank=True)
    # The matcher's record of the run that made the move, or whose revert did.
    run = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"offer {self.offer_id}: product {self.from_product_id} to {self.to_product_id}"


class Import(models.Model):
    """A file that was stored. Its parts say what it replaced, while it can be reverted."""

    class Kind(models.TextChoices):
        OFFERS = "offers"
        GROUPS = "groups"

    class Channel(models.TextChoices):
        SELLER = "seller"
        PLATFORM = "platform"
        CONSOLE = "console"
        COMMAND = "command"

    kind = models.CharField(max_length=10, choices=Kind)
    channel = models.CharField(max_length=10, choices=Channel)
    file_name = models.TextField(blank=True)
    seller_name = models.TextField(blank=True)
    # The id of the upload that brought it.
    reference = models.CharField(max_length=36, blank=True, db_index=True)
    # Of the file. While a reverted import has one, the same file is refused.
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    arrived_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    created = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    withdrawn = models.PositiveIntegerField(default=0)
    # Its own moves have keys above the first of these, up to the second.
    moves_after = models.BigIntegerField(default=0)
    moves_until = models.BigIntegerField(default=0)
    # While it is stored a batch at a time: when the latest batch was.
    storing_at = models.DateTimeField(null=True, blank=True)
    revert_ordered_at = models.DateTimeField(null=True, blank=True)
    # Without one, a command ordered it.
    reverted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    reverted_at = models.DateTimeField(null=True, blank=True)
    # How many offers the revert did what to.
    outcome = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"import {self.pk}"


class ImportPart(models.Model):
    """What one batch of an import replaced, as JSON. One row a batch keeps imports fast."""

    class Kind(models.TextChoices):
        CREATED = "created"
        CHANGED = "changed"
        WITHDRAWN = "withdrawn"
        GROUPED = "grouped"

    record = models.ForeignKey(Import, models.CASCADE, related_name="parts")
    kind = models.CharField(max_length=10, choices=Kind)
    size = models.PositiveIntegerField()
    entries = models.TextField()
    # Set once its offers have their values back: those whose products are to follow.
    restored = models.JSONField(null=True, blank=True)
    is_regrouped = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"import {self.record_id}: {self.size} {self.kind}"


class HeldNews(models.Model):
    """Offers that an unfinished import has stored. The engines hear of them when it ends."""

    record = models.ForeignKey(Import, models.CASCADE, related_name="held_news")
    topic = models.TextField(default="")
    offer_ids = models.JSONField()

    class Meta:
        verbose_name_plural = "held news"

    def __str__(self) -> str:
        return f"import {self.record_id}: {len(self.offer_ids)} offers"


class Policy(models.Model):
    """A setting for a category and those below it, or, without one, for the whole catalog."""

    name = models.CharField(max_length=50)
    category = models.ForeignKey(
        Category, models.CASCADE, null=True, blank=True, related_name="policies"
    )
    value = models.TextField(blank=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "policies"
        constraints = (
            models.UniqueConstraint(fields=("name", "category"), name="one_policy_per_category"),
            models.UniqueConstraint(
                fields=("name",), condition=models.Q(category=None), name="one_catalog_policy"
            ),
        )

    def __str__(self) -> str:
        return f"{self.name}={self.value}"


class PolicyChange(models.Model):
    """One policy being set or cleared in one place. An empty value means that it is not set."""

    class Origin(models.TextChoices):
        THRESHOLDS = "thresholds"
        POLICIES = "policies"
        COMMAND = "command"
        REVERT = "revert"
        TAXONOMY = "taxonomy"

    name = models.CharField(max_length=50)
    category = models.ForeignKey(Category, models.CASCADE, null=True, related_name="+")
    before = models.TextField(blank=True)
    after = models.TextField(blank=True)
    # A user's name, or for a command the system account's.
    author = models.TextField(blank=True)
    origin = models.CharField(max_length=10, choices=Origin)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.name}: {self.before} to {self.after}"
