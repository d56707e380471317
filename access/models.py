import uuid

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    CURATOR = "curator", _("Curator")
    ADMIN = "admin", _("Admin")
    SELLER = "seller", _("Seller")


class UserManager(BaseUserManager["User"]):
    def create_user(
        self,
        username: str,
        password: str | None = None,
        role: str = Role.CURATOR,
        seller_id: int | None = None,
    ) -> "User":
        username = self.model.normalize_username(username)
        user = self.model(username=username, role=role, seller_id=seller_id)
        user.set_password(password)
        user.save()
        return user


class User(AbstractBaseUser):
    """Someone who signs in.

    Curators review; admins also set policies and manage models. A seller's user has the portal.
    """

    username = models.CharField(
        _("username"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    role = models.CharField(max_length=10, choices=Role, default=Role.CURATOR)
    # Not a foreign key: sellers belong to the catalog, which lies above this package.
    seller_id = models.BigIntegerField(null=True, blank=True)
    # Keys of the categories whose items they review, each with all below it. Empty means all.
    departments = models.JSONField(default=list, blank=True)
    is_active = models.BooleanField(default=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = (
            models.CheckConstraint(
                condition=models.Q(role=Role.SELLER, seller_id__isnull=False)
                | ~models.Q(role=Role.SELLER) & models.Q(seller_id__isnull=True),
                name="only_sellers_users_have_a_seller",
                violation_error_message="A seller's user needs a seller, and no other has one.",
            ),
        )

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_seller(self) -> bool:
        return self.role == Role.SELLER


class Identity(models.Model):
    """Who a user is at the single sign-on provider. Without a subject, it awaits their sign-in."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    issuer = models.TextField(blank=True)
    subject = models.CharField(max_length=255, blank=True)
    # With which the provider is asked again. Empty once it no longer vouches for them.
    tokens = models.JSONField(default=dict)
    is_asking = models.BooleanField(default=False)
    asked_at = models.DateTimeField(default=timezone.now)
    confirmed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("issuer", "subject"), condition=~models.Q(subject=""), name="one_account"
            ),
        )

    def __str__(self) -> str:
        return f"Identity of user {self.user_id}"

    @property
    def is_refused(self) -> bool:
        return bool(self.subject and not self.tokens)


class SentForm(models.Model):
    """A form that is being or has been dealt with, so that sending it again does nothing."""

    digest = models.CharField(max_length=64, primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    sent_at = models.DateTimeField(default=timezone.now)
    answer = models.TextField(blank=True, help_text="Encrypted. Only the same form opens it.")
    is_lasting = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"Form of user {self.user_id}"


class Key(models.Model):
    """A key to an API. Only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True


class ApiKey(Key):
    """A seller's."""

    # Not a foreign key: sellers belong to the catalog, which lies above this package.
    seller_id = models.BigIntegerField(db_index=True)
    public_id = models.UUIDField(default=uuid.uuid4, db_index=True)
    name = models.CharField(max_length=100, blank=True)
    hint = models.CharField(max_length=4, blank=True, help_text="The key's last characters.")
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Key {self.pk} of seller {self.seller_id}"


class StorefrontKey(Key):
    """The shop's own site's. It reaches every shopper's data, and no seller's."""

    def __str__(self) -> str:
        return f"Storefront key {self.pk}"


class PlatformKey(Key):
    """The marketplace's back end's. It writes every seller's offers, and the products."""

    def __str__(self) -> str:
        return f"Platform key {self.pk}"
