from hemolux.formats.study_files import write_study
from hemolux.study import Figure, Picture, Study, Table


def test_text_stays_text(tmp_path):
    typed = '=1+1<b>"'
    table = Table([{"a": typed, "note": typed}, {"a": "x", "b": -0.5}], typed, typed, {"a": typed})
    figure = Figure(typed, typed, [typed], {typed: [Picture(b"", typed)]})
    write_study(Study(typed, [typed], {"t": table}, [figure], {typed: typed}, False), tmp_path)
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "<b>" not in page
    assert "=1+1&lt;b&gt;&quot;" in page
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines[1].startswith("\"'=1+1")
    assert lines[2] == "x,,false,-0.5"
