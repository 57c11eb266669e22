import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("microscopes", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Model",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("assay", models.CharField(max_length=40)),
                ("classes", models.JSONField()),
                (
                    "threshold",
                    models.FloatField(help_text="Findings that score this or more are counted"),
                ),
                ("card", models.JSONField()),
                (
                    "is_starter",
                    models.BooleanField(
                        default=False,
                        help_text="Shipped with Hemolux. Its findings are candidates for review.",
                    ),
                ),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Deployment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "microscope",
                    models.ForeignKey(
                        help_text="With none, the site's default",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="microscopes.microscope",
                    ),
                ),
                (
                    "site",
                    models.ForeignKey(
                        help_text="With none, the installation's default",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="accounts.site",
                    ),
                ),
                (
                    "model",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="registry.model"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            ("microscope", None), ("site__isnull", False), _connector="OR"
                        ),
                        name="microscope_has_site",
                    )
                ],
            },
        ),
    ]
