"""Changes to labels, as the browser sends them."""

from tests.support.api_client import new_id


def new_label(field, class_name="parasite", x=5, y=6, **content):
    details = {"field": field["id"], "class_name": class_name, "x": x, "y": y, **content}
    return {"id": new_id(), "version": new_id(), "bases": [], **details}


def changed(label, **content):
    return {**label, "version": new_id(), "bases": [label["version"]], **content}


def verdict_on(finding, verdict="confirmed", **content):
    copied = {
        name: finding[name] for name in ("id", "field", "class_name", "x", "y", "width", "height")
    }
    return {
        **copied,
        "version": new_id(),
        "bases": [],
        "finding": finding["id"],
        "verdict": verdict,
        **content,
    }


def mark(field, kind, **details):
    return {"id": new_id(), "field": field["id"], "kind": kind, **details}


def save(client, *labels, marks=()):
    """The status of each change."""
    saved = client.create("labels/", labels=labels, marks=marks)
    return [result["status"] for result in saved["results"]]
