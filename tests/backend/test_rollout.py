"""Deploying to microscopes, their answers, and rolling back. The journey has real agents."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from backend.analysis.models import Analysis
from backend.microscopes.models import Microscope
from backend.registry import models as registry
from backend.registry.fit import keeps_calibration
from backend.registry.rollout import acknowledge, deployment_revision, wanted_models
from hardware_agent.drivers.interfaces import Sensor
from hardware_agent.instrument.description import Description
from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from hemolux.optics.calibration import CalibrationSummary
from hemolux.optics.capture import Optics
from hemolux.optics.led_array import parse_led_array
from hemolux.optics.pattern import Pattern
from tests.support.api_client import new_id
from tests.support.planted_slides import plant_slide, sign
from tests.support.service import add_model, error_of, member, run_jobs, smear

RINGS = "rings:1@0,8@0.3,8@0.6"
RIGHT_HAND_LED = 1


@pytest.fixture
def manager(site):
    return member(site, "admin")


@pytest.fixture
def patterned(manager):
    lights = parse_led_array(RINGS).lights
    drive = [[float(index == RIGHT_HAND_LED) for index in range(len(lights))]]
    return add_model(manager, "Oblique", pattern=Pattern(drive=drive, lights=lights))


def described(client, site, name, leds=RINGS, *, pixel_size_um=0.1, dead_leds=()):
    lights = parse_led_array(leds).lights if leds else ()
    calibration = CalibrationSummary(
        id=new_id(),
        made_at=timezone.now(),
        shape=(1, 8, 8),
        dark_level=0,
        read_noise_counts=1,
        flat_minimum=1,
        led_gains=(1,) * len(lights),
        dead_leds=dead_leds,
        linearity_error=None,
        response=(),
        electrons_per_count=None,
    )
    description = Description(
        lights=lights,
        max_total_drive=100,
        optics=Optics(objective_na=0.5, pixel_size_um=pixel_size_um),
        sensor=Sensor(height=8, width=8, full_scale=255, is_colour=not leds),
        has_stage=False,
        position=None,
        drivers={},
        calibration=calibration,
        calibration_steps=(),
    )
    id = client.create("microscopes/", site=site["id"], name=name)["id"]
    row = Microscope.objects.filter(id=id)
    row.update(instrument=description.model_dump(mode="json"), enrolled_at=timezone.now())
    return row.get()


def deploy(client, model, *microscopes, **others):
    ids = [str(microscope.id) for microscope in microscopes]
    return client.post(f"models/{model['id']}/deploy/", json={"microscopes": ids, **others})


def thick(client, microscope, **query):
    assays = client.read(f"fleet/{microscope.id}/", **query)["assays"]
    return next(row for row in assays if row["assay"] == "thick")


def test_a_pattern_is_mapped_onto_each_array_and_refused_where_it_cannot_be(
    site, manager, patterned
):
    matrix = described(manager, site, "Matrix", "matrix:15x15:4mm:53mm")
    unfit = [
        described(manager, site, "Lamp", None),
        described(manager, site, "Centre only", "rings:1@0"),
        described(manager, site, "Dead LED", dead_leds=(RIGHT_HAND_LED,)),
    ]
    for microscope in unfit:
        refused = error_of(deploy(manager, patterned, matrix, microscope), 409)
        assert refused["message"].startswith(f"{microscope.name} cannot run Oblique")
    assert manager.rows("deployments/") == []

    rollout = deploy(manager, patterned, all_microscopes=True).json()
    assert [row["microscope"] for row in rollout["deployments"]] == [str(matrix.id)]
    assert len(rollout["refused"]) == 3
    light = thick(manager, matrix)["light"]
    [lit] = [led for led, level in zip(light["lights"], light["drive"][0], strict=True) if level]
    assert len(light["lights"]) == 15 * 15 * 3
    assert (lit["na_x"], lit["na_y"]) == pytest.approx((0.3, 0), abs=0.02)


def test_a_fair_fit_deploys_but_loses_the_slide_calibration(site, manager, patterned):
    own = described(manager, site, "Own")
    shifted = described(manager, site, "Shifted", "rings:1@0,8@0.38,8@0.6")
    assert deploy(manager, patterned, own, shifted).status_code == 201
    assert "no automatic call" in thick(manager, shifted)["fit"]
    model = wanted_models(own)["thick"].model
    assert [keeps_calibration(model, each) for each in (own, shifted, None)] == [True, False, True]


def test_optics_that_do_not_suit_are_refused(site, manager):
    parameters = Model.load(get_assay("thick").starter_path).manifest.parameters
    imaging = parameters["imaging"] | {"pixel_size_um": 0.1}
    model = add_model(manager, "For 100×", parameters=parameters | {"imaging": imaging})
    coarse = described(manager, site, "Coarse", pixel_size_um=0.65)
    assert "too coarse" in error_of(deploy(manager, model, coarse), 409)["message"]


def test_the_server_passes_over_the_same_models_as_the_agent(site, manager):
    parameters = Model.load(get_assay("thick").starter_path).manifest.parameters
    imaging = parameters["imaging"] | {"pixel_size_um": 0.1}
    model = add_model(manager, "For 100×", parameters=parameters | {"imaging": imaging})
    coarse = described(manager, site, "Coarse", pixel_size_um=0.65)
    deploy(manager, model, sites=[site["id"]])
    slide = manager.upload(site, {"a.png": smear()}, microscope=str(coarse.id))
    run_jobs("plan_session", "store_field")
    [analysis] = manager.rows("analyses/", slide=slide["id"])
    assert analysis["model"] == thick(manager, coarse)["wanted"]
    assert analysis["model"]["is_starter"]


def test_a_roll_back_that_a_default_would_undo_is_refused(site, manager):
    bench, model = described(manager, site, "Bench"), add_model(manager, "Faulty")
    deploy(manager, model, bench, sites=[site["id"]])
    one = {"model": model["id"], "microscopes": [str(bench.id)]}
    assert "as a default" in error_of(manager.post("rollbacks/", json=one), 409)["message"]
    assert manager.rows("rollbacks/") == []
    manager.create("rollbacks/", model=model["id"])
    assert thick(manager, bench)["wanted"]["is_starter"]


def test_a_roll_back_lists_signed_reports_first_even_if_analysed_again(site, manager):
    model = add_model(manager, "Faulty")
    deploy(manager, model, sites=[site["id"]])
    faulty = registry.Model.objects.get(id=model["id"])
    sign(manager, plant_slide(manager, site, "Signed", faulty, white_cell=2000))
    Analysis.objects.update(is_current=False)
    plant_slide(manager, site, "Provisional", faulty, white_cell=2000)
    rollback = manager.create("rollbacks/", model=model["id"])
    touched = manager.rows(f"rollbacks/{rollback['id']}/reports/")
    assert [(row["accession_number"], row["signed"]) for row in touched] == [
        *(("Signed", True), ("Provisional", False))
    ]


def test_a_sites_default_passes_over_a_microscope_that_cannot_run_it(site, manager, patterned):
    lamp, rings = described(manager, site, "Lamp", None), described(manager, site, "Rings")
    deploy(manager, patterned, sites=[site["id"]])
    assert wanted_models(rings)["thick"].model.sha256 == patterned["sha256"]
    assert thick(manager, lamp)["wanted"]["is_starter"]
    assert "no LED array" in thick(manager, lamp)["passed_over"]


def test_every_moment_has_its_model_through_acknowledgement_and_roll_back(site, manager):
    bench = described(manager, site, "Bench")
    first, second = add_model(manager, "First"), add_model(manager, "Second")
    moments, revisions = [], set()

    def expect(state, wanted, live):
        moments.append((timezone.now().isoformat(), [state, wanted, live]))
        revisions.add(deployment_revision())

    starter = thick(manager, bench)["live"]["title"]
    expect("waiting", starter, starter)
    deploy(manager, first, bench)
    acknowledge(bench, sha256=first["sha256"])
    expect("acknowledged", "First", "First")
    deploy(manager, second, bench)
    expect("waiting", "Second", "First")
    for _ in range(2):
        acknowledge(bench, sha256=first["sha256"])
        acknowledge(bench, sha256=second["sha256"], problem="The disk is full.")
    expect("refused", "Second", "First")
    acknowledge(bench, sha256=second["sha256"])
    manager.create("rollbacks/", model=second["id"], reason="Too many false findings")
    expect("waiting", "First", "Second")
    acknowledge(bench, sha256=first["sha256"])
    manager.create("rollbacks/", model=first["id"])
    expect("waiting", starter, "First")

    for at, expected in moments:
        row = thick(manager, bench, at=at)
        assert [row["state"], row["wanted"]["title"], row["live"]["title"]] == expected
    assert len(revisions) == 5
    assert [event["kind"] for event in reversed(manager.read(f"fleet/{bench.id}/history/"))] == [
        *("deployed", "acknowledged", "deployed", "refused", "acknowledged"),
        *("rolled_back", "acknowledged", "rolled_back"),
    ]
    error_of(manager.post("rollbacks/", json={"model": first["id"]}), 409)


def test_a_roll_back_stays_within_ones_sites_and_lists_their_reports(
    site, other_site, manager, technician, outsider
):
    model = add_model(manager, "Faulty")
    manager.upload(site, {"a.png": smear()}, accession_number="Before")
    run_jobs()
    for client, place in ((manager, site), (outsider, other_site)):
        deploy(client, model, sites=[place["id"]])
        client.upload(place, {"a.png": smear()}, accession_number=place["name"])
    run_jobs()
    error_of(technician.post("rollbacks/", json={"model": model["id"]}), 403)
    rollback = manager.create("rollbacks/", model=model["id"])
    touched = technician.rows(f"rollbacks/{rollback['id']}/reports/")
    assert [(row["accession_number"], row["signed"]) for row in touched] == [(site["name"], False)]
    assert [row["withdrawn_at"] for row in outsider.rows("deployments/")] == [None]
    error_of(outsider.get(f"rollbacks/{rollback['id']}/reports/"), 404)
    later = manager.upload(site, {"a.png": smear()})
    run_jobs()
    assert manager.rows("analyses/", slide=later["id"])[0]["model"]["is_starter"]


def test_the_fleet_takes_no_query_for_each_microscope_and_shows_no_other_site(
    site, manager, outsider, patterned
):
    def query_count(name):
        microscope = described(manager, site, name)
        deploy(manager, patterned, microscope)
        acknowledge(microscope, sha256=patterned["sha256"])
        manager.read("fleet/")
        with CaptureQueriesContext(connection) as queries:
            assert manager.rows("fleet/")[-1]["calibrated_at"]
        return len(queries)

    assert query_count("A") == query_count("B")
    assert outsider.rows("fleet/") == outsider.read(f"models/{patterned['id']}/fit/") == []
    error_of(deploy(outsider, patterned, Microscope.objects.first()), 404)
