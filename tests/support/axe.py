"""Accessibility checks by axe-core, run inside a page."""

from pathlib import Path

_AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


def serious_findings(page):
    """A line for each element that breaks a serious or critical rule."""
    if not page.evaluate("'axe' in window"):
        # Evaluated, since the content security policy refuses a script tag.
        page.evaluate(_AXE.read_text())
    violations = page.evaluate(
        "axe.run({ resultTypes: ['violations'], preload: false }).then((all) => all.violations)"
    )
    return [
        f"{page.url}: {rule['id']}: {node['html'][:200]}: {node['failureSummary']}"
        for rule in violations
        for node in rule["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


def expect_accessible(page):
    findings = serious_findings(page)
    assert not findings, "\n".join(findings)
