"""Sizes past which input is refused, from its header and before anything is allocated."""

from hemolux.errors import InputError

MAX_FRAME_PIXELS = 200_000_000
MAX_FRAMES = 2_000
MAX_CELLS = 1_000_000
MAX_TABLE_ROWS = 1_000_000
MAX_TABLE_BYTES = 512 << 20
MAX_SETUP_BYTES = 1 << 20
MAX_UNPACKED_BYTES = 4 << 30


def check_frame_size(name: str, height: int, width: int) -> None:
    if height * width > MAX_FRAME_PIXELS:
        raise InputError(
            f"{name}: too large: {width} × {height} pixels, and the limit is "
            f"{MAX_FRAME_PIXELS // 10**6} megapixels a frame"
        )


def check_capture_size(name: str, frames: int, height: int, width: int) -> None:
    check_frame_size(name, height, width)
    if frames > MAX_FRAMES:
        raise InputError(
            f"{name}: too many frames: the limit is {MAX_FRAMES:,} a capture. "
            "If it is a recording, say recording = true in setup.toml."
        )


def check_unpacked_size(name: str, size_bytes: int) -> None:
    """For data that are compressed in one piece, so that any read unpacks all of them."""
    if size_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name}: too large: {size_bytes / 2**30:.1f} GiB would have to be unpacked at once, "
            f"and the limit is {MAX_UNPACKED_BYTES >> 30} GiB. Save it as TIFF, NPY or HDF5."
        )
