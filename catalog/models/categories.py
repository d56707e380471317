from django.db import models
from django.utils import timezone

from catalog import limits
from catalog.models.sellers import Seller


class CurrentCategories(models.Manager["Category"]):
    def get_queryset(self) -> models.QuerySet["Category"]:
        return super().get_queryset().filter(is_retired=False)


class Category(models.Model):
    """A merged or retired one is kept out of sight, since feeds, decisions and models name it.

    Its parent is then its successor, or none. `categories.filing` says where an offer goes.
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
    # To a revert. Left empty, it is out of sight until offers come again.
    lost_offers = models.BooleanField(default=False, db_default=False)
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


class TreeChange(models.Model):
    """A change that removed categories. `taxonomy.reverts` says what `replaced` holds."""

    # Each removed category's path, and its successor's or an empty one.
    summary = models.JSONField()
    replaced = models.JSONField()
    author = models.TextField(blank=True)
    made_at = models.DateTimeField(default=timezone.now)
    reverted_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Tree change {self.pk}"


class SplitRule(models.Model):
    """What is sent to `category` with one of these words in its title is filed in `part`."""

    category = models.ForeignKey(Category, models.CASCADE, related_name="split_rules")
    part = models.ForeignKey(Category, models.CASCADE, related_name="+")
    words = models.JSONField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"category {self.category_id} to {self.part_id}"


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
