import numpy as np

from tests.support.service import encoded, run_jobs, smear


def dismiss_all(client, slide):
    for session in client.rows("sessions/", slide=slide["id"]):
        client.create(f"sessions/{session['id']}/dismiss/")
    return client.read(f"slides/{slide['id']}/")


def test_dismissed_files_stay_on_record_and_no_longer_hold_the_slide_back(technician, site):
    arriving = {"good.png": smear(), "cut.png": smear()[:200], "raw.dng": b"x"}
    slide = technician.add_slide(site)
    session = technician.declare(slide, {**arriving, "lost.png": smear()})
    technician.send_files(session, arriving)
    technician.create(f"sessions/{session['id']}/abandon/")
    run_jobs()
    assert technician.read(f"slides/{slide['id']}/")["state"] == "incomplete"

    slide = dismiss_all(technician, slide)
    assert (slide["state"], slide["field_count"], slide["dismissed_file_count"]) == (
        "analysed",
        1,
        3,
    )
    [session] = technician.rows("sessions/")
    good, *dismissed = session["files"]
    assert (session["problems"], good["state"], good["dismissed_by"]) == ([], "stored", None)
    for file in dismissed:
        assert (file["state"], file["dismissed_by"]) == ("dismissed", "technician")
        assert file["name"] in file["reason"]


def test_an_upload_that_could_not_be_read_can_be_dismissed(technician, site):
    slide = technician.add_slide(site)
    session = technician.declare(slide, {"a.png": smear(), "setup.toml": b"simulated = true"})
    technician.create(f"sessions/{session['id']}/abandon/")
    run_jobs()
    emptied = dismiss_all(technician, slide)
    assert (emptied["state"], emptied["finding_count"]) == ("empty", None)

    technician.send_files(technician.declare(slide, {"a.png": smear()}), {"a.png": smear()})
    run_jobs()
    assert technician.read(f"slides/{slide['id']}/")["state"] == "analysed"


def test_an_unsuitable_field_cannot_be_dismissed_and_gives_no_result(technician, site):
    slide = technician.upload(site, {"a.png": encoded(np.zeros((300, 300), "u1"))}, assay="thin")
    run_jobs()
    slide = dismiss_all(technician, slide)
    assert (slide["state"], slide["unsuitable_field_count"]) == ("incomplete", 1)
    assert slide["result"] is None


def test_a_dismissed_file_counts_again_once_a_retry_stores_it(technician, site):
    slide = technician.upload(site, {"a.png": smear()})
    run_jobs("plan_session")
    [field] = technician.rows("fields/")
    technician.create(f"jobs/{field['job']}/cancel/")
    assert dismiss_all(technician, slide)["state"] == "empty"
    technician.create(f"jobs/{field['job']}/retry/")
    run_jobs()
    slide = technician.read(f"slides/{slide['id']}/")
    assert (slide["state"], slide["dismissed_file_count"]) == ("analysed", 0)
