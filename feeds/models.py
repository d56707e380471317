import re
import uuid

from django.db import models
from django.utils import timezone

from catalog import limits
from catalog.models import Import, Seller
from common.wording import MessageField
from jobs.tracing import REQUEST_ID_LENGTH, current_request_id


def stored_name(upload: "Upload", sent_name: str) -> str:
    # The name that the seller chose never reaches the file system.
    return f"uploads/{upload.public_id}"


class Upload(models.Model):
    """A file from one seller, or from the platform or an admin for all, and what became of it."""

    class Mode(models.TextChoices):
        MERGE = "merge"
        UPDATE = "update"
        PRICES = "prices"
        REPLACE = "replace"

    Kind = Import.Kind  # only the platform sends groups

    class Status(models.TextChoices):
        WAITING = "waiting"
        IMPORTING = "importing"
        DONE = "done"
        CHECKED = "checked"
        HELD = "held"
        REFUSED = "refused"
        FAILED = "failed"
        CANCELLED = "cancelled"
        REVERTED = "reverted"

    UNFINISHED = (Status.WAITING, Status.IMPORTING)
    CONFIRMABLE = (Status.CHECKED, Status.HELD)

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    # None is the platform, or an admin.
    seller = models.ForeignKey(
        Seller, models.PROTECT, null=True, blank=True, related_name="uploads"
    )
    from_console = models.BooleanField(default=False, db_default=False)
    # The name that an admin gave for the rows that name no seller.
    default_seller = models.TextField(blank=True, default="", db_default="")
    feed = models.ForeignKey(
        "ScheduledFeed", models.SET_NULL, null=True, blank=True, related_name="uploads"
    )
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.OFFERS)
    file_name = models.CharField(max_length=limits.NAME_LENGTH)
    # Deleted once nothing more can come of it: each offer keeps the row that it came from.
    file = models.FileField(upload_to=stored_name, blank=True)
    size = models.BigIntegerField(default=0, db_default=0)  # in bytes
    mode = models.CharField(max_length=10, choices=Mode, default=Mode.MERGE)
    dry_run = models.BooleanField(default=False)
    # The seller's mapping when the file was first read, so that what is confirmed is what was seen.
    mapping = models.JSONField(null=True, blank=True)
    header_row = models.PositiveSmallIntegerField(null=True, blank=True)
    # While a replacement waits to be confirmed: the keys of the offers that it would withdraw.
    announced = models.JSONField(null=True, blank=True)
    # Whatever it was held for.
    withdrawals_confirmed = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    report = models.JSONField(null=True, blank=True)
    # Only where `report` is too short to list every refused row and warning.
    long_report = models.FileField(blank=True)
    error = MessageField(blank=True)
    request_id = models.CharField(
        max_length=REQUEST_ID_LENGTH, blank=True, default=current_request_id, db_default=""
    )
    created_at = models.DateTimeField(default=timezone.now)
    # Its place among the seller's requests. A dry run arrives anew when it is confirmed.
    arrived_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    # When the files that a finished upload keeps are deleted.
    expires_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        db_table = "partners_upload"

    def __str__(self) -> str:
        return f"{self.file_name} ({self.status})"

    @property
    def seller_name(self) -> str | None:
        return self.seller.name if self.seller else self.default_seller or None

    @property
    def channel(self) -> Import.Channel:
        if self.from_console:
            return Import.Channel.CONSOLE
        return Import.Channel.SELLER if self.seller_id else Import.Channel.PLATFORM

    @property
    def same_sender(self) -> models.Q:
        return models.Q(seller=self.seller_id, from_console=self.from_console)


class ScheduledFeed(models.Model):
    """An address at which a seller keeps a file. Each new version of it becomes an upload."""

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    seller = models.ForeignKey(Seller, models.CASCADE, related_name="scheduled_feeds")
    url = models.TextField()
    mode = models.CharField(max_length=10, choices=Upload.Mode, default=Upload.Mode.MERGE)
    every_hours = models.PositiveSmallIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
    # When its server last answered in good order, and when that was with a new file.
    fetched_at = models.DateTimeField(null=True, blank=True)
    changed_at = models.DateTimeField(null=True, blank=True)
    # Of the latest file: the headers of a conditional request for it, and its hash.
    conditions = models.JSONField(default=dict, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    # Why the latest fetch failed, and how many have in a row.
    error = MessageField(blank=True)
    failures = models.PositiveIntegerField(default=0)
    # What its seller and the admins are warned of.
    warning = MessageField(blank=True)

    def __str__(self) -> str:
        return self.shown_url

    @property
    def shown_url(self) -> str:
        """Without a name and password."""
        return re.sub(r"(?<=//)[^/?#]*@", "", self.url, count=1)


class ColumnMapping(models.Model):
    """What a seller means by headings of its own."""

    seller = models.OneToOneField(Seller, models.CASCADE, related_name="column_mapping")
    fields = models.JSONField(default=dict)

    class Meta:
        db_table = "partners_columnmapping"

    def __str__(self) -> str:
        return f"the columns of seller {self.seller_id}"
