"""Checkpoints, fine-tuning and a dataset's own split."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import hemolux
from hemolux.assays import get_assay
from hemolux.detect.graphs import run_graph
from hemolux.errors import InputError, TrainingError
from hemolux.fields import Label, LabelledField
from hemolux.learning import checkpoint, networks, scorecard
from hemolux.learning.warm_start import taking_weights
from hemolux.optics.capture import Capture
from tests.support.drawn_smears import draw_smear

THICK = get_assay("thick")


@pytest.fixture(scope="module")
def fields():
    def field(seed):
        rgb, places = draw_smear(seed, height=360, width=360)
        labels = tuple(Label("parasite", x, y, 40, 40) for x, y in places)
        split = "validation" if seed == 0 else "train"
        return LabelledField(f"f{seed}", lambda: Capture.from_rgb(rgb), labels, f"s{seed}", split)

    return [field(seed) for seed in range(3)]


def steps_trained(fields, path, *, die_at=None, seed=0):
    steps = []

    def watch(progress):
        if progress.stage == "Training":
            steps.append(progress.done)
            if progress.done == die_at:
                raise KeyboardInterrupt

    settings = THICK.settings(steps=20, seed=seed)
    return THICK.train(fields, settings, checkpoint=path, on_progress=watch), steps


def test_a_killed_training_resumes_to_the_same_model(fields, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "EVERY_SECONDS", 0)
    whole, _ = steps_trained(fields, None)
    with pytest.raises(KeyboardInterrupt):
        steps_trained(fields, tmp_path / "state", die_at=2)
    resumed, steps = steps_trained(fields, tmp_path / "state")
    assert steps == list(range(3, 21))
    assert resumed.graphs == whole.graphs
    assert "1 of 3 fields held out" in resumed.manifest.card.split

    assert steps_trained(fields, tmp_path / "state", seed=1)[1][0] == 1
    (tmp_path / "state").write_bytes((tmp_path / "state").read_bytes()[:999])
    assert steps_trained(fields, tmp_path / "state", seed=1)[1][0] == 1


def test_a_network_takes_over_the_starters_outputs():
    graph = hemolux.load_model("thick").graph("detector")
    pixels = torch.rand(4, 3, 50, 50, generator=torch.Generator().manual_seed(0)) * 0.4 + 0.7
    wanted = run_graph(graph, pixels.numpy())
    body = networks.detector(3, wanted.shape[1], widths=(16, 32, 48))
    network = networks.Network(networks.LogContrast(), body, has_own_background=False)
    with taking_weights(body, graph, keeps_head=True):
        network(pixels)
    np.testing.assert_allclose(network(pixels).detach(), wanted, atol=2e-3)


def test_a_few_steps_of_fine_tuning_find_the_parasites(fields):
    tuned = hemolux.train("thick", fields, start_from="thick", steps=20)
    assert tuned.manifest.card.started_from == hemolux.load_model("thick").sha256
    evaluation = hemolux.evaluate(tuned, fields[:1])
    f1 = scorecard.scores(evaluation.judged, tuned.manifest.threshold)["f1"]
    assert f1.low < 0.85 < f1.value == evaluation.scores["f1"]


def test_what_cannot_be_tuned_or_validated_is_refused(fields):
    with pytest.raises(InputError, match="for thin, not thick"):
        hemolux.train("thick", fields, start_from="thin")
    with pytest.raises(TrainingError, match="another network"):
        hemolux.train("thick", fields, start_from="thick", recipe="paper", steps=20)
    with pytest.raises(TrainingError, match="in the validation split"):
        hemolux.train("thick", [replace(fields[0], labels=()), *fields[1:]])
