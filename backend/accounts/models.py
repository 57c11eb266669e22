from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower

from backend.core.records import Record


class Role(models.TextChoices):
    TECHNICIAN = "technician"
    EXPERT = "expert"
    MODEL_MANAGER = "model_manager"
    ADMIN = "admin"


class Site(Record):
    """A clinic or laboratory."""

    site_path = "id"

    name = models.CharField(max_length=120, unique=True)
    simulated = models.BooleanField(
        default=False, help_text="Kept for simulated slides, apart from any real register"
    )

    def __str__(self) -> str:
        return self.name


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Phones capitalise the first letter.
        return self.get(username__iexact=username)


class User(Record, AbstractBaseUser):
    USERNAME_FIELD = "username"

    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    full_name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    is_installation_admin = models.BooleanField(
        default=False, help_text="Makes sites, and is an admin of every site"
    )
    # A plain id, since readings come later in the order of imports.
    blind_reading = models.UUIDField(
        null=True, blank=True, help_text="While it is open, the user is served nothing else"
    )

    objects = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_per_name")]


class Membership(Record):
    """One role of one user at one site."""

    site_path = "site"

    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    site = models.ForeignKey(Site, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "site", "role"], name="role_once")]


class Token(Record):
    """A script's credential. Only the hash of its secret is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=120)
    secret_sha256 = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True)


class SignInLink(Record):
    """Signs its user in once. A user has one at most, and only the hash of its secret is kept."""

    user = models.OneToOneField(User, models.CASCADE)
    secret_sha256 = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
