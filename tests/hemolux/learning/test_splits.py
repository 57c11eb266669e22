import pytest

from hemolux.errors import TrainingError
from hemolux.fields import Label, LabelledField
from hemolux.learning.splits import split_by_slide


def fields(slides, positive_slides):
    return [
        LabelledField(f"{slide}-{n}", None, (Label("parasite"),) * (slide < positive_slides), name)
        for slide, name in enumerate(slides)
        for n in range(3)
    ]


def split(some, seed=0):
    return split_by_slide(some, held_out_share=0.2, is_positive=lambda f: bool(f.labels), seed=seed)


@pytest.mark.parametrize("seed", range(10))
def test_no_slide_is_on_both_sides_and_both_have_positives(seed):
    result = split(fields("abcdefghij", 2), seed)
    assert not {f.slide for f in result.kept} & {f.slide for f in result.held_out}
    assert len(result.kept) + len(result.held_out) == 30
    assert any(f.labels for f in result.kept)
    assert any(f.labels for f in result.held_out)


def test_without_slides_the_split_is_by_field_and_says_so():
    assert "name no slides" in split(fields([None] * 4, 4)).description


def test_one_positive_slide_is_refused():
    with pytest.raises(TrainingError, match="Too few slides"):
        split(fields("abc", 1))
