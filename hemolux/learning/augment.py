"""Varying the training examples."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

Warps = NDArray[np.float64]

MAX_ZOOM = 1.3


def free_warps(rng: np.random.Generator, count: int, *, zoom_spread: float) -> Warps:
    """Any turn, flip and some zoom, for light that comes from all sides alike."""
    angle = rng.uniform(0, 2 * np.pi, count)
    flip = rng.choice([-1, 1], count)
    zoom = np.clip(np.exp(rng.normal(0, zoom_spread, count)), 1 / MAX_ZOOM, MAX_ZOOM)
    matrices = [[np.cos(angle) * flip, -np.sin(angle)], [np.sin(angle) * flip, np.cos(angle)]]
    return np.moveaxis(np.array(matrices) * zoom, 2, 0)


def warp(
    images: Tensor,
    warps: Warps,
    *,
    side_px: int,
    channel_shifts_px: NDArray[np.floating] | None = None,
    elastic_px: float = 0,
) -> Tensor:
    """The output at p, measured from the centre, is the input at warp · p + shift."""
    count, channels, _, source_px = images.shape
    steps = (torch.arange(side_px, device=images.device) - (side_px - 1) / 2) * 2 / source_px
    matrices = images.new_tensor(warps)[:, None, None]
    grid = matrices[..., 0] * steps[:, None] + matrices[..., 1] * steps[:, None, None]
    if elastic_px:
        knots = torch.randn(count, 2, 4, 4, device=images.device) * elastic_px * 2 / source_px
        grid += functional.interpolate(knots, side_px, mode="bicubic").permute(0, 2, 3, 1)
    if channel_shifts_px is not None and channel_shifts_px.any():
        shifts = images.new_tensor(channel_shifts_px) * 2 / source_px
        grid = (grid[:, None] + shifts[:, None, None]).flatten(0, 1)
        images = images.flatten(0, 1)[:, None]
    warped = functional.grid_sample(images, grid, padding_mode="border", align_corners=False)
    return warped.reshape(count, channels, side_px, side_px)


def vary_stain(contrast: Tensor, *, spread: float, mixes_colours: bool) -> Tensor:
    """Change the stain's depth and hue, and the local brightness, of log-contrast images."""
    count, channels = contrast.shape[:2]

    def normal(*shape: int) -> Tensor:
        return torch.randn(count, *shape, device=contrast.device) * spread

    hue = normal(channels, channels) / 2
    identity = torch.eye(channels, device=contrast.device)
    mixing = (identity + (hue if mixes_colours else hue * identity)) * normal(1, 1).exp()
    offset = normal(channels, 1) / 3 + normal(1, 1)
    return torch.baddbmm(offset, mixing, contrast.flatten(2)).view_as(contrast)


def vary_focus(images: Tensor, *, spread: float) -> Tensor:
    """Soften or sharpen each channel by itself, since colours come to focus at different depths."""
    amounts = torch.randn(*images.shape[:2], 1, 1, device=images.device) * spread
    return torch.lerp(images, _blurred(images), amounts)


def blur_some(images: Tensor, *, share: float) -> Tensor:
    return torch.where(_some(images, share), _blurred(images), images)


def add_noise_to_some(images: Tensor, *, share: float) -> Tensor:
    return images + _some(images, share) * torch.randn_like(images) * 0.05 * images.detach().std()


def _some(images: Tensor, share: float) -> Tensor:
    return torch.rand(len(images), 1, 1, 1, device=images.device) < share


def _blurred(images: Tensor) -> Tensor:
    """A 3 × 3 Gaussian blur."""
    padded = functional.pad(images, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16
