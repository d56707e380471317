from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone, translation
from django.utils.translation import pgettext_lazy

from common.messages import Message
from common.wording import MessageField

# Of each kind of model, as its engine has registered it.
LABELS: dict[str, Any] = {}


class ModelVersion(models.Model):
    """A trained model, and all that is needed to use and trust it. Only its standing changes."""

    class Status(models.TextChoices):
        CANDIDATE = "candidate", pgettext_lazy("model version", "Candidate")
        ACTIVE = "active", pgettext_lazy("model version", "Active")
        RETIRED = "retired", pgettext_lazy("model version", "Retired")
        REFUSED = "refused", pgettext_lazy("model version", "Refused")
        ROLLED_BACK = "rolled back", pgettext_lazy("model version", "Rolled back")
        DAMAGED = "damaged", pgettext_lazy("model version", "Damaged")
        # In a format that this release cannot read. The migration that ends a format sets it.
        OUTDATED = "outdated", pgettext_lazy("model version", "Outdated")

    kind = models.CharField(max_length=50)
    number = models.PositiveIntegerField()
    file_format = models.CharField(max_length=100)
    feature_names = models.JSONField(default=list)
    statistics = models.JSONField(default=dict)
    fingerprint = models.TextField(help_text="Of the training data.")
    metrics = models.JSONField(default=dict)
    folder = models.CharField(max_length=200)
    checksums = models.JSONField(default=dict, help_text="SHA-256 by file name.")
    # The versions that it is built on, which become active and retire with it.
    parts = models.ManyToManyField(
        "self", symmetrical=False, related_name="part_of", db_table="modelstore_modelversion_pins"
    )
    created_at = models.DateTimeField(default=timezone.now)

    status = models.CharField(max_length=20, choices=Status, default=Status.CANDIDATE)
    refusal = MessageField(blank=True)
    replaced = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="+", help_text="Where a rollback leads."
    )
    activated_at = models.DateTimeField(null=True)

    STANDING = frozenset({"status", "refusal", "replaced", "activated_at"})

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "number"], name="version_number_is_unique"),
            models.UniqueConstraint(fields=["kind", "fingerprint"], name="data_is_trained_on_once"),
            models.UniqueConstraint(
                fields=["kind"], condition=models.Q(status="active"), name="one_active_version"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        fields = kwargs.get("update_fields")
        if not self._state.adding and (fields is None or not self.STANDING.issuperset(fields)):
            raise TypeError("A model version is immutable: save a new one.")
        super().save(*args, **kwargs)

    @property
    def name(self) -> str:
        """For pages. Commands name the kind as it is typed."""
        with translation.override(None):
            label = Message(str(LABELS.get(self.kind, self.kind)))
        return Message("%(kind)s, version %(number)s,", kind=label, number=self.number)


class Pin(models.Model):
    """An admin chose the active version: no other of the kind follows until it is unpinned."""

    kind = models.CharField(max_length=50, unique=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "modelstore_hold"

    def __str__(self) -> str:
        return f"Pin on {self.kind}"
