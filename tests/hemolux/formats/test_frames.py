import pytest

from hemolux.errors import InputError
from hemolux.formats.frames import read_frames
from hemolux.optics.capture import Light


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "frames.csv").write_text(text, encoding="utf-8")
        return [row.light for row in read_frames(tmp_path / "frames.csv")]

    return read


def test_columns_as_people_type_them(read):
    text = "Role;NA x;NA y;Wavelength (nm);Mode\n;−0,125;0;632,8;Reflection\nDARK;;;;\n"
    assert read(text) == [
        Light(na_x=-0.125, na_y=0, wavelength_nm=632.8, mode="reflection"),
        Light(role="dark"),
    ]


@pytest.mark.parametrize(
    "text", ["wavelength_nm\n475\n632.8", "LEDs\nwavelength_nm\n475\n632.8\n\n"]
)
def test_one_column(read, text):
    assert read(text) == [Light(wavelength_nm=475), Light(wavelength_nm=632.8)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("na_x,na_y\n", "no rows"),
        ("na_x,na_y\n0.1,\n", "line 2: na_x and na_y"),
        ("na_x,na_y\n0,0\n8,0\n", "line 3: na_x is 8.0"),
        ("role\nflat\n", "role is 'flat', but it should be 'sample', 'dark' or 'bright'"),
        ("role,exposure_s\ndark,1\n", "If it holds exposure_ms"),
        ("file,role\na.png,dark\n,dark\n", "file must be given in every row"),
        ("field,role\nf1,dark\n", "needs a file"),
    ],
)
def test_mistakes_are_named(read, text, cause):
    with pytest.raises(InputError, match=f"^frames.csv.*{cause}"):
        read(text)
