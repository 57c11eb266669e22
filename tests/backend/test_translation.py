"""The French catalogue covers what the server and the library say to technicians and signers."""

import ast
import string
from pathlib import Path

import polib

from backend.reports.wording import in_words
from hemolux.assays import ASSAY_NAMES, get_assay
from hemolux.assays.spectral.frames import ADVICE as FRAME_ADVICE
from hemolux.detect.quality import ADVICE
from hemolux.fields import UNSURE

ROOT = Path(__file__).parents[2]
# The place of the text among each function's arguments.
SAYING = {"_": 0, "gettext": 0, "gettext_lazy": 0, "Message": 1, "UnsuitableError": 1, "Fault": 1}


def literals_in(path):
    source = path.read_text()
    for node in ast.walk(ast.parse(source)):
        text = None
        if isinstance(node, ast.Call):
            place = SAYING.get(ast.unparse(node.func).rpartition(".")[2], len(node.args))
            text = node.args[place] if place < len(node.args) else None
        elif isinstance(node, ast.Assign) and "clinical.result import" in source:
            text = node.value if ast.unparse(node.targets[0]) == "text" else None
        either = (text.body, text.orelse) if isinstance(text, ast.IfExp) else (text,)
        yield from (each.value for each in either if isinstance(each, ast.Constant))


def english():
    for folder in "backend", "hemolux":
        for path in sorted((ROOT / folder).rglob("*.py")):
            yield from literals_in(path)
    yield from ADVICE.values()
    yield from FRAME_ADVICE.values()
    for assay in map(get_assay, ASSAY_NAMES):
        yield assay.title
        yield from map(in_words, (*assay.classes, UNSURE))
        for schema in assay.rules, assay.measurements:
            yield from map(in_words, schema.model_fields)
            yield from (field.description for field in schema.model_fields.values())


def placeholders(template):
    return {(name, spec) for _, name, spec, _ in string.Formatter().parse(template) if name}


def test_everything_has_its_french_with_the_same_values():
    catalogue = polib.pofile(str(ROOT / "backend/locale/fr/LC_MESSAGES/django.po"))
    french = {entry.msgid: entry.msgstr for entry in catalogue.translated_entries()}
    assert sorted(set(english()) - set(french)) == []
    for text, translation in french.items():
        assert placeholders(text) == placeholders(translation), text
