"""A study as one HTML page that needs nothing outside itself."""

from base64 import b64encode
from collections.abc import Mapping
from html import escape
from pathlib import Path

from hemolux.study import Drawing, Figure, Picture, Study, Table, Value

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_SIMULATED = ' <span class="badge">simulated</span>'


def render_page(study: Study) -> str:
    badge = _SIMULATED if study.simulated else ""
    parts: list[tuple[Table | Figure, str]] = [
        *((table, _table(table)) for table in study.tables.values() if table.headings),
        *((figure, _figure(figure)) for figure in study.figures),
    ]
    sections = "\n".join(
        f'<section><h2>{escape(part.title)}{badge}</h2><p class="caption">{escape(part.caption)}'
        f'</p><div class="card" tabindex="0">{body}</div></section>'
        for part, body in parts
    )
    conclusions = "".join(f"<p>{escape(sentence)}</p>" for sentence in study.conclusions)
    method = "".join(
        f"<dt>{escape(topic)}</dt><dd>{escape(text)}</dd>" for topic, text in study.method.items()
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{escape(study.title)}</title>
<style>{Path(__file__).with_suffix(".css").read_text(encoding="utf-8")}</style>
<main>
<header><p class="brand">Hemolux</p><h1>{escape(study.title)}</h1>
<div class="conclusions">{conclusions}</div></header>
{sections}
<section><h2>Method</h2><dl>{method}</dl></section>
<footer>Research software, not a medical device.</footer>
</main>
</html>
"""


def spell(value: Value) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else value


def _table(table: Table) -> str:
    texts = {key for row in table.rows for key, value in row.items() if isinstance(value, str)}
    align = {key: "" if key in texts else ' class="number"' for key in table.headings}

    def cells(row: Mapping[str, Value]) -> str:
        shown = [f"<td{align[key]}>{escape(spell(row[key]))}</td>" for key in align if key in row]
        if note := row.get("note"):
            span = len(align) - len(shown)
            shown.append(f'<td class="note" colspan="{span}">{escape(str(note))}</td>')
        return "".join(shown)

    head = "".join(
        f'<th scope="col"{align[key]}>{escape(heading)}</th>'
        for key, heading in table.headings.items()
    )
    body = "".join(f"<tr>{cells(row)}</tr>" for row in table.rows)
    return f'<table class="results"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def _figure(figure: Figure) -> str:
    head = "".join(f'<th scope="col">{escape(column)}</th>' for column in figure.columns)
    body = "".join(
        f'<tr><th scope="row">{escape(heading)}</th>{"".join(map(_panel, panels))}</tr>'
        for heading, panels in figure.rows.items()
    )
    return (
        f'<table class="grid"><thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>'
    )


def _panel(panel: Drawing | Picture) -> str:
    if isinstance(panel, Drawing):
        return f"<td>{panel.svg}</td>"
    source = f"data:image/png;base64,{b64encode(panel.png).decode()}"
    return f'<td><img alt="{escape(panel.description)}" src="{source}"></td>'
