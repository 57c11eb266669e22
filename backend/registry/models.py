from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from backend.accounts.models import Site, User
from backend.core.records import Record
from backend.jobs.models import Job
from backend.microscopes.models import Microscope
from backend.slides.models import Field


class Model(Record):
    """One immutable model file. Models belong to the installation, not to a site."""

    sha256 = models.CharField(max_length=64, unique=True)
    assay = models.CharField(max_length=40)
    version = models.PositiveIntegerField(help_text="Counts the assay's models, from 1")
    classes = models.JSONField()
    threshold = models.FloatField(help_text="Findings that score this or more are counted")
    card = models.JSONField()
    pattern = models.JSONField(null=True)
    objective_na = models.FloatField(null=True, help_text="Where its pattern's bright field ends")
    is_starter = models.BooleanField(default=False, help_text="Runs where no other is deployed")
    created_by = models.ForeignKey(User, models.PROTECT, null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assay", "version"], name="version_once")]

    @property
    def name(self) -> str:
        return f"{self.card['title']} (version {self.version})"

    @property
    def is_promoted(self) -> bool:
        return self.is_starter or hasattr(self, "promotion")

    @property
    def path(self) -> Path:
        return settings.DATA_DIR / "models" / f"{self.sha256}.hemolux"

    @property
    def exposures(self) -> int | None:
        return len(self.pattern["drive"]) if self.pattern else None

    @property
    def frames(self) -> int | None:
        return len(self.pattern["lights"]) if self.pattern else None


class Split(models.TextChoices):
    """Validation chooses the pattern and the threshold. Test fields are only ever scored."""

    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"


class Dataset(Record):
    """A frozen set of fields and labels, with its split. Its pictures keep their site's access."""

    title = models.TextField()
    assay = models.CharField(max_length=40)
    classes = models.JSONField()
    sha256 = models.CharField(max_length=64, db_index=True, help_text="Of pixels, labels and split")
    criteria = models.JSONField(help_text="How its fields were chosen")
    light = models.TextField(help_text="What every field is, such as a colour photograph")
    objective_na = models.FloatField(null=True, help_text="Where bright field ends")
    simulated = models.BooleanField(help_text="Some of its fields are")
    balance = models.JSONField(help_text="What each split holds")
    created_by = models.ForeignKey(User, models.PROTECT)


class DatasetField(models.Model):
    """A field as it stood at the freeze. Only its pixels, which never change, are read later."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="entries")
    field = models.ForeignKey(Field, models.PROTECT, related_name="+")
    split = models.CharField(max_length=10, choices=Split)
    labels = models.JSONField(help_text="Each is class, x, y, width and height")
    measured = models.JSONField(help_text="Of the slide's blood")
    specimen = models.TextField(help_text="The same for all fields of one physical slide")
    links = models.JSONField(help_text="Digests of its slide, patient and pixels")
    day = models.DateField()
    site = models.ForeignKey(Site, models.PROTECT, related_name="+")
    microscope = models.ForeignKey(Microscope, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.field_id} in {self.split}"


class Training(Record):
    """One request for a model. Its job says how far it is, and whose site may watch."""

    site_path = "job__site"

    job = models.OneToOneField(Job, models.PROTECT)
    title = models.TextField()
    assay = models.CharField(max_length=40)
    dataset = models.ForeignKey(
        Dataset, models.PROTECT, null=True, help_text="With none, the assay's simulator"
    )
    settings = models.JSONField(help_text="Those that differ from the assay's defaults")
    start_from = models.ForeignKey(
        Model, models.PROTECT, null=True, related_name="+", help_text="To fine-tune or calibrate"
    )
    only_calibrates = models.BooleanField(
        default=False, help_text="It keeps the network, and measures its errors slide by slide"
    )
    created_by = models.ForeignKey(User, models.PROTECT)

    losses = models.JSONField(default=list)
    pattern = models.JSONField(null=True)
    audit = models.JSONField(null=True)
    model = models.ForeignKey(Model, models.PROTECT, null=True, help_text="Once it has succeeded")

    @property
    def checkpoint_folder(self) -> Path:
        return settings.DATA_DIR / "checkpoints" / str(self.id)


class Study(Record):
    """One request for an assay's study, such as the comparison of illumination schemes."""

    site_path = "job__site"

    job = models.OneToOneField(Job, models.PROTECT)
    dataset = models.ForeignKey(Dataset, models.PROTECT)
    settings = models.JSONField(help_text="Of each training")
    study_settings = models.JSONField()
    created_by = models.ForeignKey(User, models.PROTECT)
    result = models.JSONField(null=True)

    @property
    def trials_folder(self) -> Path:
        return settings.DATA_DIR / "checkpoints" / str(self.id)


class Evaluation(Record):
    """A model's scores on a dataset's test split, alone or beside a baseline's."""

    job = models.ForeignKey(Job, models.PROTECT)
    dataset = models.ForeignKey(
        Dataset, models.PROTECT, null=True, help_text="With none, the assay's simulated tests"
    )
    model = models.ForeignKey(Model, models.PROTECT, related_name="evaluations")
    baseline = models.ForeignKey(Model, models.PROTECT, null=True, related_name="+")
    result = models.JSONField(null=True)

    @property
    def simulated(self) -> bool:
        return self.dataset.simulated if self.dataset else True


class Promotion(Record):
    """A model's passage through the gate, without which it cannot be deployed."""

    model = models.OneToOneField(Model, models.PROTECT)
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, help_text="It was judged on")
    checks = models.JSONField(help_text="As they stood at the time")
    override_reason = models.TextField(blank=True, help_text="Why a failed check was set aside")
    created_by = models.ForeignKey(User, models.PROTECT)


class Deployment(models.Model):
    """Which model runs where, from when. Rows are only added: the newest not withdrawn holds."""

    site_path = "site"

    model = models.ForeignKey(Model, models.PROTECT)
    site = models.ForeignKey(
        Site, models.PROTECT, null=True, help_text="With none, the installation's default"
    )
    microscope = models.ForeignKey(
        Microscope, models.PROTECT, null=True, help_text="With none, the site's default"
    )
    created_by = models.ForeignKey(User, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(microscope=None) | models.Q(site__isnull=False),
                name="microscope_has_site",
            )
        ]

    def __str__(self) -> str:
        return f"deployment {self.id}"


class Rollback(Record):
    """Withdraws deployments of one model, so that each place returns to what it had before."""

    model = models.ForeignKey(Model, models.PROTECT)
    deployments = models.ManyToManyField(Deployment, related_name="rollbacks")
    reason = models.TextField(blank=True)
    created_by = models.ForeignKey(User, models.PROTECT)


class Acknowledgement(models.Model):
    """A microscope's word that it runs a model from now on, or why it cannot. Only added."""

    site_path = "microscope__site"

    microscope = models.ForeignKey(Microscope, models.PROTECT)
    model = models.ForeignKey(Model, models.PROTECT)
    problem = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"acknowledgement {self.id}"
