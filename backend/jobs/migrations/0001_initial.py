import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "created_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("kind", models.CharField(help_text="The name of its task", max_length=40)),
                (
                    "queue",
                    models.CharField(
                        choices=[("analysis", "Analysis"), ("training", "Training")], max_length=20
                    ),
                ),
                ("title", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                (
                    "slide",
                    models.UUIDField(
                        db_index=True, help_text="The slide that it works on", null=True
                    ),
                ),
                ("field", models.UUIDField(help_text="The field that it works on", null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("succeeded", "Succeeded"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                (
                    "reason",
                    models.TextField(blank=True, help_text="Why it failed or was cancelled"),
                ),
                ("cancel_requested", models.BooleanField(default=False)),
                ("stage", models.CharField(blank=True, max_length=120)),
                (
                    "done",
                    models.PositiveBigIntegerField(default=0, help_text="Steps of this stage"),
                ),
                (
                    "total",
                    models.PositiveBigIntegerField(default=0, help_text="0 until it is known"),
                ),
                (
                    "details",
                    models.JSONField(default=dict, help_text="More about its progress, by kind"),
                ),
                (
                    "attempt",
                    models.PositiveIntegerField(
                        default=0, help_text="How often it has been started"
                    ),
                ),
                ("lost_workers", models.PositiveIntegerField(default=0)),
                ("heartbeat_at", models.DateTimeField(null=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "updated_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                (
                    "site",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="accounts.site"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "queue"], name="jobs_job_state_092962_idx"),
                    models.Index(fields=["site", "updated_at"], name="jobs_job_site_id_026ec6_idx"),
                ],
            },
        ),
    ]
