"""COCO, Pascal VOC, YOLO and CVAT XML through globox, with the shapes that it would pass over."""

import json
import math
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from globox import AnnotationSet, BoundingBox

from hemolux.errors import InputError
from hemolux.fields import Label
from hemolux.formats.label_file import Canvas, ImageLabels, enclosing
from hemolux.formats.tables import as_word


def read_coco(content: Any) -> dict[str, ImageLabels]:
    with tempfile.TemporaryDirectory() as scratch:
        # globox reads only a file named .json, and in the system's encoding.
        path = Path(scratch) / "coco.json"
        path.write_text(json.dumps(content), encoding="ascii")
        images = AnnotationSet.from_coco(path)
    return {
        image.image_id: ImageLabels(
            tuple(map(_label, image.boxes)), canvas=Canvas(image.image_size)
        )
        for image in images
    }


def read_voc(root: Element) -> dict[str, ImageLabels]:
    labels = tuple(_label(BoundingBox.from_xml(node)) for node in root.iter("object"))
    canvas = _canvas(root.findtext("size/width"), root.findtext("size/height"))
    return {root.findtext("filename") or "": ImageLabels(labels, canvas=canvas)}


def read_cvat(root: Element) -> dict[str, ImageLabels]:
    if root.find("track") is not None:
        raise InputError('it holds tracks. Export it as "CVAT for images".')
    images = {}
    for node in root.iter("image"):
        name = node.attrib["name"]
        if name in images:
            raise InputError(f"it lists {name} twice")
        labels = tuple(label for shape in node for label in _cvat_labels(shape))
        images[name] = ImageLabels(labels, canvas=_canvas(node.get("width"), node.get("height")))
    return images


def read_yolo(text: str, class_names: Mapping[str, str]) -> ImageLabels:
    """Classes keep their numbers where no file names them."""
    labels = []
    for number, line in enumerate(text.splitlines(), 1):
        if not (cells := line.split()):
            continue
        read = BoundingBox.from_yolo_seg if len(cells) > 6 else BoundingBox.from_yolo_v5
        try:
            box = read(line, image_size=(1, 1))
        except Exception as error:  # globox also asserts.
            raise InputError(f"line {number} is not a class number and a box or outline") from error
        if class_names and box.label not in class_names:
            raise InputError(f"line {number} has class {box.label}, which has no name")
        if not all(math.isfinite(share) and share <= 2 for share in box.xywh):
            raise InputError(f"line {number} is not in shares of the image, from 0 to 1")
        labels.append(Label(as_word(class_names.get(box.label, box.label)), *box.xywh))
    return ImageLabels(tuple(labels), canvas=Canvas(is_relative=True))


def _label(box: BoundingBox) -> Label:
    return enclosing(_class_name(box.label), (box.xmin, box.xmax), (box.ymin, box.ymax))


def _class_name(typed: str) -> str:
    if not (name := as_word(typed)):
        raise InputError("a label has no class")
    return name


def _canvas(width: str | None, height: str | None) -> Canvas:
    """Some tools write a size of 0, or none."""
    size = round(float(width or 0)), round(float(height or 0))
    return Canvas(size if all(size) else None)


def _cvat_labels(shape: Element) -> Iterator[Label]:
    name = _class_name(shape.attrib["label"])

    def numbers(*keys: str) -> list[float]:
        return [float(shape.attrib[key]) for key in keys]

    turn = math.radians(float(shape.get("rotation", 0)))
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    match shape.tag:
        case "tag":
            yield Label(name)
        case "box":
            x, y, width, height = BoundingBox.from_cvat(shape).xywh
            yield _around(
                name, x, y, (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
            )
        case "ellipse":
            x, y, across, down = numbers("cx", "cy", "rx", "ry")
            yield _around(
                name,
                x,
                y,
                math.hypot(across * cos, down * sin),
                math.hypot(across * sin, down * cos),
            )
        case "mask":
            left, top, width, height = numbers("left", "top", "width", "height")
            yield enclosing(name, (left, left + width), (top, top + height))
        case "points" | "polygon" | "polyline":
            pairs = [
                tuple(map(float, pair.split(","))) for pair in shape.attrib["points"].split(";")
            ]
            for outline in [[pair] for pair in pairs] if shape.tag == "points" else [pairs]:
                yield enclosing(name, *zip(*outline, strict=True))
        case other:
            raise InputError(f"it holds a {other}, which has no box")


def _around(name: str, x: float, y: float, across: float, down: float) -> Label:
    return enclosing(name, (x - across, x + across), (y - down, y + down))
