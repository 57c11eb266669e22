import io
import json
import zipfile

import pytest

from hemolux.errors import InputError
from hemolux.formats.model_file import Card, Manifest, Model

MANIFEST = Manifest(assay="thick", classes=["a"], threshold=0.4, card=Card(title="é", data="d"))
MODEL = Model(MANIFEST, {"detector": b"graph" * 100})


def packed(manifest):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
    return content.getvalue()


def test_a_model_comes_back_as_it_was_saved(tmp_path):
    MODEL.save(tmp_path / "new" / "model.hemolux")
    loaded = Model.load(tmp_path / "new" / "model.hemolux")
    assert (loaded.manifest, loaded.graphs, loaded.sha256) == (MANIFEST, MODEL.graphs, MODEL.sha256)
    assert loaded.with_card(title="other").sha256 != MODEL.sha256


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a Hemolux model"),
        (MODEL.to_bytes()[:-30], "not a Hemolux model"),
        (packed({"weights": []}), "not a Hemolux model"),
        (packed({"format_version": 2}), "Upgrade Hemolux"),
        (packed({"format_version": 1, **MANIFEST.model_dump(), "threshold": 7}), "threshold"),
    ],
    ids=["empty", "cut", "foreign", "newer", "altered"],
)
def test_a_bad_file_is_refused_with_its_name(content, cause):
    with pytest.raises(InputError, match=rf"mine\.hemolux: .*{cause}"):
        Model.from_bytes(content, name="mine.hemolux")


def test_no_damaged_byte_gives_another_model_or_a_crash():
    content = MODEL.to_bytes()
    for place in range(len(content)):
        damaged = content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]
        try:
            model = Model.from_bytes(damaged)
            graph = model.graph("detector")
        except InputError:
            continue
        assert (model.manifest, graph) == (MANIFEST, MODEL.graphs["detector"])
