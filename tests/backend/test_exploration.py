"""Fields of bands that no model knows: explored, trained on, and the model deployed."""

import workers.tasks.exploration  # noqa: F401 (importing a task registers it)
from backend.registry.fit import fit_of
from backend.registry.models import Model
from hemolux import api
from tests.backend.test_rollout import described
from tests.support.service import error_of, member, run_jobs, smear
from tests.support.training import freeze, trained


def upload(client, site, folder, seed):
    options = {"wavelengths_nm": [405, 560, 700], "modes": ["transmission"], "size_px": 192}
    api.simulate("spectral", folder, seed=seed, slides=1, infected_share=0.4, **options)
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    slide = client.upload(
        site, files, accession_number=f"A-{seed}", assay="spectral", labels_complete=True
    )
    run_jobs()
    return client.rows("fields/", slide=slide["id"])[0]


def test_a_field_that_the_model_refuses_is_explored_once(site, technician, tmp_path):
    field = upload(technician, site, tmp_path / "film", 1)
    assert field["state"] == "unsuitable"
    address = f"fields/{field['id']}/exploration/"
    assert technician.read(address) == {"job": None, "figures": None}
    assert technician.create(address)["job"]["id"] == technician.create(address)["job"]["id"]
    run_jobs()
    state = technician.read(address)
    assert state["figures"], state["job"]
    assert state["figures"]["wavelengths_nm"] == [405, 560, 700]
    picture = technician.get(f"fields/{field['id']}/true-colour/transmission/")
    assert picture.headers["Content-Type"] == "image/jpeg"
    error_of(technician.get(f"fields/{field['id']}/true-colour/scattering/"), 404)


def test_a_stained_film_has_no_spectra(site, technician):
    technician.upload(site, {"a.png": smear()})
    run_jobs("plan_session", "store_field")
    error_of(technician.post(f"fields/{technician.rows('fields/')[0]['id']}/exploration/"), 409)


def test_exposures_are_trained_in_the_registry_and_refused_where_a_band_is_lacking(site, tmp_path):
    manager = member(site, "admin")
    for seed in range(4):
        upload(manager, site, tmp_path / str(seed), seed)
    dataset = freeze(manager, assay="spectral")
    training = trained(manager, dataset, settings={"exposures": 2, "steps": 20})
    assert training["model"], training["job"]["reason"]
    model = manager.read(f"models/{training['model']}/")
    assert (model["exposures"], model["simulated"]) == (2, True)
    fit = fit_of(Model.objects.get(id=model["id"]), described(manager, site, "Array"))
    assert "no LED for transmission at" in fit.refusal
