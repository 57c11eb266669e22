"""Freezing and training in the test's own process, with a stand-in that takes no time."""

from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from tests.support.service import run_jobs


def store_fields():
    run_jobs("plan_session", "store_field")


def freeze(client, title="Frozen", assay="thick", **criteria):
    return client.create("datasets/", title=title, assay=assay, **criteria)


def train_instantly(monkeypatch, make=lambda starter: starter):
    """Every thick training gives `make(starter)`. Returns the fields and options of each call."""
    assay, calls = get_assay("thick"), []

    def train(self, fields, settings, **options):
        calls.append((fields, options))
        return make(Model.load(assay.starter_path))

    monkeypatch.setattr(type(assay), "train", train)
    return calls


def trained(client, dataset, title="Local", **details):
    """Run a training and the comparisons that follow it, in the test's own process."""
    training = client.create("trainings/", dataset=dataset["id"], title=title, **details)
    run_jobs("train_model", "evaluate_model")
    return client.read(f"trainings/{training['id']}/")
