import re
from pathlib import Path

import pytest

from hardware_agent.instrument.config import load_config
from hemolux.errors import InputError

CAMERA = '[camera]\ndriver = "opencv"\n'
LIGHT = '[light]\ndriver = "illuminate"\nport = "COM3"\ndistance_mm = 50\n'


def test_every_example_in_the_manual_loads_as_notepad_saves_it(tmp_path):
    manual = (Path(__file__).parents[3] / "docs/microscope.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    assert len(examples) >= 3
    for example in examples:
        (tmp_path / "microscope.toml").write_text(example, encoding="utf-8-sig", newline="\r\n")
        config = load_config(tmp_path / "microscope.toml")
        assert config.camera or config.simulated


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"add a \[camera\] table"),
        ("[camera", "not TOML"),
        ('[camera]\ndriver = "nikon"', "'nikon'.*'basler'"),
        (CAMERA + "color = true", "camera.opencv.color: Extra inputs"),
        (CAMERA + LIGHT, "needs objective_na"),
        (CAMERA + "[simulated]", "remove the other tables"),
        (CAMERA + "min_exposure_ms = 900", "below max_exposure_ms"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "microscope.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "microscope.toml")
