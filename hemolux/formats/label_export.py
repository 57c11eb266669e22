"""Labels in each format that Hemolux reads back to the same places."""

import io
import json
import posixpath
from collections import Counter
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from hemolux.errors import InputError
from hemolux.formats.geojson import geojson_text
from hemolux.formats.label_file import ImageLabels
from hemolux.formats.labels import write_labels
from hemolux.formats.names import parts_of

LABEL_FORMATS = ("csv", "geojson", "coco", "voc", "yolo", "cvat")


def export_labels(images: Mapping[str, ImageLabels], format: str) -> dict[str, str]:
    """The text of each file, by its name. Every canvas states the upright image's size.

    The formats of boxes hold a point as a box of no size.
    """
    if format == "csv":
        text = io.StringIO()
        write_labels(text, images)
        return {"labels.csv": text.getvalue()}
    boxed = _boxed(images)
    classes = sorted({box.label for box in boxed.all_boxes})
    if format == "coco":
        content = boxed.to_coco(
            label_to_id={name: number for number, name in enumerate(classes, 1)},
            imageid_to_id={name: number for number, name in enumerate(images, 1)},
        )
        # COCO's own tools take an id of 0 for no match.
        for number, annotation in enumerate(content["annotations"], 1):
            annotation["id"] = number
        return {"coco.json": json.dumps(content)}
    if format == "cvat":
        root = ElementTree.Element("annotations")
        ElementTree.SubElement(root, "version").text = "1.1"
        for number, image in enumerate(boxed):
            root.append(node := image.to_cvat())
            node.set("id", str(number))
            for box in node:
                box.set("occluded", "0")
        return {"annotations.xml": _xml_text(root)}
    by_stem = dict(zip(_stems(list(images)), boxed, strict=True))
    if format == "voc":
        return {f"{stem}.xml": _xml_text(image.to_pascal_voc()) for stem, image in by_stem.items()}
    if format == "yolo":
        numbers = {name: number for number, name in enumerate(classes)}
        files = {
            f"{stem}.txt": image.to_yolo_v5(label_to_id=numbers) for stem, image in by_stem.items()
        }
        return files | {"obj.names": "".join(f"{name}\n" for name in classes)}
    return {
        f"{stem}.geojson": geojson_text((box.label, box.ltrb) for box in image.boxes)
        for stem, image in by_stem.items()
    }


def _boxed(images: Mapping[str, ImageLabels]) -> Any:
    from globox import Annotation, AnnotationSet, BoundingBox, BoxFormat

    boxed = AnnotationSet()
    for name, image in images.items():
        if any(label.x is None for label in image.labels):
            raise InputError(f"{name}: its label covers the whole image, which only CSV can say.")
        boxes = [
            BoundingBox.create(
                label=label.class_name,
                coords=(label.x, label.y, label.width or 0, label.height or 0),
                box_format=BoxFormat.XYWH,
            )
            for label in image.labels
        ]
        boxed.add(Annotation(name, image.canvas.size, boxes))
    return boxed


def _stems(names: list[str]) -> list[str]:
    """Inside the folder that they are written to. An ending stays where two would be alike."""
    paths = ["/".join(part for part in parts_of(name) if part != "..") for name in names]
    stems = [posixpath.splitext(path)[0] for path in paths]
    uses = Counter([*(stem.casefold() for stem in stems), "classes"])
    return [
        path if uses[stem.casefold()] > 1 else stem for path, stem in zip(paths, stems, strict=True)
    ]


def _xml_text(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode")
