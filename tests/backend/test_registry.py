import numpy as np
import onnx

from hemolux.assays import get_assay
from hemolux.formats.model_file import Model
from hemolux.optics.capture import Light
from hemolux.optics.pattern import Pattern
from tests.support.service import (
    OCTETS,
    add_model,
    error_of,
    member,
    model_variant,
    run_jobs,
    smear,
    tiff,
    upload_model,
)


def test_model_managers_upload_and_download_models(site, technician):
    manager = member(site, "model_manager")
    content = model_variant("Local stain")
    error_of(technician.post("models/", content=content, headers=OCTETS), 403)
    model = upload_model(manager, "Local stain")
    assert (model["card"]["title"], model["is_starter"]) == ("Local stain", False)
    assert manager.post("models/", content=content, headers=OCTETS).json() == model
    assert manager.get(f"models/{model['id']}/file/").content == content
    error_of(technician.get(f"models/{model['id']}/file/"), 403)


def test_damaged_or_foreign_model_is_refused(site, tmp_path, monkeypatch):
    manager = member(site, "model_manager")
    starter = Model.load(get_assay("thick").starter_path)
    [(name, graph)], parameters = starter.graphs.items(), starter.manifest.parameters
    unlit = parameters | {"imaging": parameters["imaging"] | {"is_colour": False}}
    # The file that this graph names is there, and must not be read.
    monkeypatch.chdir(tmp_path)
    onnx.save(onnx.load_from_string(graph), "apart.onnx", save_as_external_data=True)
    apart = (tmp_path / "apart.onnx").read_bytes()
    for content, cause in [
        (b"", "not a Hemolux model"),
        (model_variant("Cut short")[:-100], "damaged"),
        (model_variant("Emptied", parameters={}), "damaged manifest"),
        (model_variant("Bad graph", graphs={name: graph[:-999]}), "cannot be loaded"),
        (model_variant("No graph", graphs={"other": graph}), "damaged"),
        (model_variant("Weights apart", graphs={name: apart}), "External data"),
        (model_variant("Pattern lost", parameters=unlit), "which light"),
        (model_variant("Foreign", assay="sputum"), "no assay named 'sputum'"),
        (model_variant("Other classes", classes=["bacillus"]), "the thick assay lacks"),
    ]:
        refused = manager.post("models/", content=content, headers=OCTETS)
        assert cause in error_of(refused, 400)["message"]
    assert manager.rows("models/") == []


def test_the_nearest_and_newest_deployment_analyses(installation_admin, site, other_site):
    admin = installation_admin
    microscope = admin.create("microscopes/", site=site["id"], name="Bench 1")["id"]

    def model_used(place=site, **session):
        slide = admin.upload(place, {"a.png": smear()}, **session)
        run_jobs()
        return admin.rows("fields/", slide=slide["id"])[0]["analysis"]["model"]

    starter = model_used()
    assert starter["is_starter"]
    for title, place in [
        ("microscope", {"site": site["id"], "microscope": microscope}),
        ("site", {"site": site["id"]}),
        ("installation", {"site": None}),
    ]:
        admin.create("deployments/", model=add_model(admin, title)["id"], **place)
    assert model_used(microscope=microscope)["title"] == "microscope"
    assert model_used()["title"] == "site"
    assert model_used(other_site)["title"] == "installation"

    admin.create("deployments/", model=starter["id"], site=site["id"])
    assert model_used() == starter
    assert len(admin.rows("deployments/")) == 4


def test_a_real_photograph_is_left_to_no_simulated_model_and_no_pattern(site):
    manager = member(site, "model_manager")
    pattern = Pattern(drive=[[1, 0, 0]], lights=[Light()] * 3)
    for model in (
        add_model(manager, "Simulated", simulated=True),
        add_model(manager, "Patterned", pattern=pattern),
    ):
        manager.create("deployments/", model=model["id"], site=site["id"])

    def model_used(files):
        slide = manager.upload(site, files)
        run_jobs("plan_session", "store_field")
        manager.create(f"slides/{slide['id']}/analyse/")
        [analysis] = manager.rows("analyses/", slide=slide["id"])
        return analysis["model"]

    assert model_used({"a.png": smear()})["is_starter"]
    assert model_used({"a.png": smear(), "setup.toml": b"simulated = true"})["title"] == "Simulated"
    assert model_used({"a.tif": tiff(np.ones((3, 8, 8), "u2"))})["title"] == "Patterned"


def test_deploying_needs_authority_over_the_place(site, technician):
    manager = member(site, "model_manager")
    deployment = {"model": add_model(manager, "Local")["id"], "site": site["id"]}
    error_of(technician.post("deployments/", json=deployment), 403)
    error_of(manager.post("deployments/", json={**deployment, "site": None}), 403)
    assert manager.create("deployments/", **deployment)["assay"] == "thick"


def test_admins_add_microscopes_under_distinct_names(site, technician):
    microscope = {"site": site["id"], "name": "Bench 1"}
    error_of(technician.post("microscopes/", json=microscope), 403)
    admin = member(site, "admin")
    admin.create("microscopes/", **microscope)
    error_of(admin.post("microscopes/", json=microscope), 400)
