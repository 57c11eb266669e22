"""QuPath's GeoJSON: one file for each image, in its pixels."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from hemolux.fields import Label
from hemolux.formats.label_file import enclosing
from hemolux.formats.tables import as_word

UNCLASSIFIED = "unclassified"


def features_of(content: Any) -> list[Any] | None:
    """QuPath saves a collection, a list or a single feature. `None` if this is none of them."""
    if isinstance(content, dict):
        content = content["features"] if content.get("type") == "FeatureCollection" else [content]
    is_feature = (isinstance(each, dict) and each.get("type") == "Feature" for each in content)
    return content if isinstance(content, list) and all(is_feature) else None


def read_features(features: Iterable[Any]) -> Iterator[Label]:
    for feature in features:
        named = (feature.get("properties") or {}).get("classification") or {}
        if isinstance(named, dict):
            named = named.get("name") or " ".join(named.get("names", ()))
        class_name = as_word(named) or UNCLASSIFIED
        geometry = feature["geometry"]
        points = list(_points(geometry))
        # QuPath's counting tool keeps all of a class's clicks in one object.
        outlines = [[point] for point in points] if geometry["type"] == "MultiPoint" else [points]
        for outline in outlines:
            yield enclosing(class_name, [p[0] for p in outline], [p[1] for p in outline])


def _points(part: Any) -> Iterator[list[float]]:
    if isinstance(part, dict):
        part = part["geometries"] if "geometries" in part else part["coordinates"]
    if not isinstance(part, list):
        raise ValueError(f"the coordinate {part!r} is not a number")
    if part and isinstance(part[0], int | float):
        yield part
    else:
        for inner in part:
            yield from _points(inner)


def geojson_text(boxes: Iterable[tuple[str, tuple[float, float, float, float]]]) -> str:
    """From classes with their left, top, right and bottom. A box of no size is a point."""
    features = []
    for class_name, (left, top, right, bottom) in boxes:
        ring = [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
        is_point = (left, top) == (right, bottom)
        features.append(
            {
                "type": "Feature",
                "geometry": {
                    "type": "Point" if is_point else "Polygon",
                    "coordinates": ring[0] if is_point else [ring],
                },
                "properties": {"objectType": "annotation", "classification": {"name": class_name}},
            }
        )
    return json.dumps({"type": "FeatureCollection", "features": features})
