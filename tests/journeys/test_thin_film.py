"""A real thin film in the browser, under the starter model."""

from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from hemolux.formats.folder import labelled_fields
from tests.journeys.slide_page import upload_slide

FIELDS = ("PA171690.JPG", "PA171704.JPG")
# Half the width of a red cell in these fields.
MATCH_PX = 40


def test_its_cells_are_found_and_the_page_says_why_it_gives_no_parasitaemia(clinic, data_dir):
    source = data_dir / "iml-thin-smear"
    labels = {field.name: field.labels for field in labelled_fields(source)}
    paths = [source / "images" / name for name in FIELDS]
    slide = upload_slide(clinic.page, "27-0012", paths, assay="thin")
    slide.expect_state("Analysed")
    expect(slide.header).to_contain_text("Candidates that await an expert's verdict")
    expect(slide.header).not_to_contain_text("%")

    infected_found = []
    for name in FIELDS:
        slide.choose_field(name)
        cells = labels[f"images/{name}"]
        infected = [(cell.x, cell.y) for cell in cells if cell.class_name != "uninfected"]
        candidates = slide.listed_findings()
        assert len(candidates) < len(cells) / 4
        infected_found += list((cdist(infected, candidates) <= MATCH_PX).any(axis=1))
    assert sum(infected_found) >= len(infected_found) / 2


def test_sent_as_a_thick_film_it_is_unsuitable_and_no_negative(clinic, data_dir):
    slide = upload_slide(clinic.page, "27-0013", [data_dir / "iml-thin-smear/images" / FIELDS[0]])
    slide.expect_state("Incomplete")
    expect(slide.fields).to_contain_text("Unsuitable")
    expect(slide.panel).to_contain_text("That is not a negative result.")
    assert clinic.api.read(f"slides/{slide.id}/")["finding_count"] is None
