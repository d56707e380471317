from django.db import models
from django.utils import timezone

from catalog.models.categories import Category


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
