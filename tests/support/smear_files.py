"""Small labelled slides of drawn smears."""

import io
from functools import cache

from PIL import Image

from tests.support.drawn_smears import draw_smear


@cache
def smear_files(seed, *, is_positive=True):
    """A drawn smear with its labels. Each seed gives other pixels."""
    pixels, parasites = draw_smear(seed, height=360, width=360, parasites=6 * is_positive)
    rows = [f"a.png,parasite,{x},{y}" for x, y in parasites] or ["a.png,,,"]
    table = "\n".join(["file,class,x,y", *rows]).encode()
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG", compress_level=1)
    return {"a.png": png.getvalue(), "labels.csv": table}


def add_smears(client, site, seeds, *, is_positive=True, **session):
    """One slide for each seed."""
    return [
        client.upload(
            site,
            smear_files(seed, is_positive=is_positive),
            accession_number=f"S-{seed}",
            labels_complete=True,
            **session,
        )
        for seed in seeds
    ]
