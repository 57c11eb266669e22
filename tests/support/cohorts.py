"""Labelled slides to freeze and train on, and a stand-in for training that takes no time."""

from functools import cache

from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from tests.support.drawn_smears import draw_smear
from tests.support.service import encoded, run_jobs


@cache
def smear_files(seed, *, is_positive=True):
    """A drawn smear with its labels. Each seed gives other pixels."""
    pixels, parasites = draw_smear(seed, height=360, width=360, parasites=6 * is_positive)
    rows = [f"a.png,parasite,{x},{y}" for x, y in parasites] or ["a.png,,,"]
    table = "\n".join(["file,class,x,y", *rows]).encode()
    return {"a.png": encoded(pixels, compress_level=1), "labels.csv": table}


def add_smears(client, site, seeds, *, is_positive=True, **session):
    """One slide for each seed. They are stored at the next `store_fields`, or by real workers."""
    return [
        client.upload(
            site,
            smear_files(seed, is_positive=is_positive),
            accession_number=f"S-{seed}",
            labels_complete=True,
            **session,
        )
        for seed in seeds
    ]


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
