from typing import Any

from django.contrib.auth.validators import UnicodeUsernameValidator
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from backend.accounts.access import VisibleRelatedField, member_sites
from backend.accounts.models import Membership, Role, Site, Token, User


class SiteSerializer(serializers.ModelSerializer[Site]):
    class Meta:
        model = Site
        fields = ["id", "name", "simulated"]
        read_only_fields = ["id"]


class MembershipSerializer(serializers.ModelSerializer[Membership]):
    class Meta:
        model = Membership
        fields = read_only_fields = ["id", "user", "site", "role"]


class SiteRoleSerializer(serializers.Serializer[Any]):
    site = VisibleRelatedField(Site)
    role = serializers.ChoiceField(Role.choices)


class NewMembershipSerializer(SiteRoleSerializer):
    user = serializers.UUIDField()


class UserSerializer(serializers.ModelSerializer[User]):
    roles = MembershipSerializer(source="memberships", many=True, read_only=True)

    class Meta:
        model = User
        fields = read_only_fields = [
            *("id", "username", "full_name", "is_active", "is_installation_admin"),
            *("last_login", "roles"),
        ]


class NewUserSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150, validators=[UnicodeUsernameValidator()])
    full_name = serializers.CharField(max_length=150, allow_blank=True, required=False)
    roles = SiteRoleSerializer(many=True, allow_empty=False)


class UserChangeSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["full_name", "is_active"]


class MySiteSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    simulated = serializers.BooleanField()
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices))


class MeSerializer(serializers.ModelSerializer[User]):
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)
    sites = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = read_only_fields = [
            *("id", "username", "full_name", "is_installation_admin", "has_password", "sites"),
            "blind_reading",
        ]

    @extend_schema_field(MySiteSerializer(many=True))
    def get_sites(self, user: User) -> list[dict[str, Any]]:
        held = list(user.memberships.order_by("role"))
        return [
            {
                "id": site.id,
                "name": site.name,
                "simulated": site.simulated,
                "roles": [Role.ADMIN]
                if user.is_installation_admin
                else [each.role for each in held if each.site_id == site.id],
            }
            for site in member_sites(user).order_by("name")
        ]


class SignInSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1024, trim_whitespace=False)


class SpendLinkSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(max_length=100)


class SetPasswordSerializer(serializers.Serializer[Any]):
    current_password = serializers.CharField(
        max_length=1024,
        trim_whitespace=False,
        required=False,
        allow_blank=True,
        help_text="Not needed for a first password, nor after signing in with a link",
    )
    new_password = serializers.CharField(max_length=1024, trim_whitespace=False)


class SignInLinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField()
    expires_at = serializers.DateTimeField()


class TokenSerializer(serializers.ModelSerializer[Token]):
    class Meta:
        model = Token
        fields = ["id", "name", "created_at", "last_used_at"]
        read_only_fields = ["id", "created_at", "last_used_at"]


class IssuedTokenSerializer(TokenSerializer):
    secret = serializers.CharField(read_only=True, help_text="Shown only this once")

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]
