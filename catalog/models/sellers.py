from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog import limits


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
