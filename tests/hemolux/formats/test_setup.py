import pytest

from hemolux.errors import InputError
from hemolux.formats.setup import Setup, read_setup
from hemolux.optics.capture import Optics


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "setup.toml").write_text(text, encoding="utf-8", newline="")
        return read_setup(tmp_path / "setup.toml")

    return read


def test_settings_as_people_type_them(read):
    setup = read(
        '\ufeffPixel-Size-um = "0.25"\r\nvalues = "Amplitude"\r\naxes = "yxc"\r\n'
        "distance_um =\xa0[30, 5]\rsimulated = true"
    )
    assert setup.axes == "YXC"
    assert setup.optics == Optics(
        pixel_size_um=0.25, values="amplitude", distance_um=(5, 30), simulated=True
    )


def test_only_values_that_are_set_override():
    base = Setup(pixel_size_um=1, objective_na=0.1, values="amplitude")
    merged = base.overridden_by(Setup(pixel_size_um=2, objective_na=None))
    assert merged == Setup(pixel_size_um=2, objective_na=0.1, values="amplitude")
    assert base.overridden_by(Setup(values="intensity")).values == "intensity"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pixel_size = 1", "Did you mean pixel_size_um"),
        ("pixel_size_um = 0,25", "not valid TOML.*line 1"),
        ("pixel_size_um = -1", "pixel_size_um is -1, but it should be greater than 0"),
        ("pixel_size_um = nan", "finite"),
        ("pixel_size_um = true", "true or false"),
        ("dilution = 2\nDilution = 3", "set twice"),
        ('axes = "XXC"', "one Y and one X"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=f"^setup.toml: .*{cause}"):
        read(text)
