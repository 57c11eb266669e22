"""The networks. Each takes channels relative to their background."""

import io
import warnings
from itertools import pairwise

import torch
from torch import Tensor, nn

from hemolux.detect.background import DARK_FLOOR

PAPER_WINDOW_PX = 28
DETECTOR_WINDOW_PX = 34


class LogContrast(nn.Module):
    """In logarithms, stain adds and uneven light is an offset."""

    def forward(self, relative: Tensor) -> Tensor:
        return torch.log(relative.relu() + DARK_FLOOR)


class WeightedSum(nn.Module):
    """The one image of paper 000: a signed sum of the exposures."""

    weights: Tensor

    def __init__(self, exposures: int) -> None:
        super().__init__()
        self.register_buffer("weights", torch.ones(exposures))

    def forward(self, relative: Tensor) -> Tensor:
        return ((relative - 1) * self.weights[:, None, None]).sum(dim=1, keepdim=True)


class Taper(nn.Module):
    """Fades out all beyond the middle cell, so that a neighbour's parasite is not seen."""

    fade: Tensor

    def __init__(self, side_px: int, cell_px: float) -> None:
        super().__init__()
        steps = (torch.arange(side_px) - (side_px - 1) / 2) / cell_px
        cells_away = torch.hypot(steps, steps[:, None])
        self.register_buffer("fade", ((0.7 - cells_away) / 0.15).clamp(0, 1))

    def forward(self, contrast: Tensor) -> Tensor:
        return contrast * self.fade


class Network(nn.Module):
    """With `has_own_background`, each image is taken relative to its own mean."""

    def __init__(
        self, front: LogContrast | WeightedSum, body: nn.Sequential, *, has_own_background: bool
    ) -> None:
        super().__init__()
        self.front, self.body, self.has_own_background = front, body, has_own_background

    def contrast(self, pixels: Tensor) -> Tensor:
        if self.has_own_background:
            pixels = pixels / pixels.mean(dim=(2, 3), keepdim=True).clamp_min(1e-20)
        return self.front(pixels)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.body(self.contrast(pixels))


def detector(channels: int, outputs: int, *, widths: tuple[int, int, int]) -> nn.Sequential:
    """Unpadded, with stride 4. Widths in multiples of 16 fill the CPU's vector registers."""
    first, second, deep = widths
    return nn.Sequential(
        *_convolution(channels, first, 4, stride=2),
        *_convolution(first, second, 3),
        nn.MaxPool2d(2),
        *_convolution(second, deep, 3),
        *_convolution(deep, deep, 3),
        *_convolution(deep, deep, 3),
        nn.Conv2d(deep, outputs, 1),
    )


def cell_classifier(channels: int, outputs: int) -> nn.Sequential:
    """Ends in a maximum, since one spot anywhere infects a cell, and a mean, for its shape."""
    return nn.Sequential(
        *_convolution(channels, 16, 4, stride=2, padding=1),
        *_convolution(16, 32, 3, padding=1),
        nn.MaxPool2d(2),
        *_convolution(32, 48, 3, padding=1),
        nn.MaxPool2d(2),
        *_convolution(48, 64, 3, padding=1),
        MaximumAndMean(),
        nn.Conv2d(2 * 64, outputs, 1),
    )


def paper_network(channels: int, outputs: int, *, padded: bool = False) -> nn.Sequential:
    """Layers 2 to 5 of paper 000 on 28 × 28 pixels, with its dense layers as convolutions.

    Only the unpadded form can slide over a field and give what it gives window by window.
    """
    padding = 2 if padded else 0
    return nn.Sequential(
        nn.BatchNorm2d(channels, affine=False),
        nn.Conv2d(channels, 32, 5, padding=padding),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(32, 64, 5, padding=padding),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(64, 1024, 7 if padded else 4),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Conv2d(1024, outputs, 1),
    )


def wave_detector(*, outputs: int) -> nn.Sequential:
    """On a wave's real and imaginary parts, at stride 2. It sees 32 pixels."""
    head = nn.Conv2d(32, outputs, 1)
    nn.init.constant_(head.get_parameter("bias"), -4)  # Nearly every place is empty.
    return nn.Sequential(
        *_convolution(2, 32, 4, stride=2, padding=1),
        *_convolution(32, 32, 3, padding=1),
        *_convolution(32, 32, 3, padding=2, dilation=2),
        *_convolution(32, 32, 3, padding=3, dilation=3),
        *_convolution(32, 32, 3, padding=1),
        head,
    )


def view_classifier(channels: int) -> nn.Sequential:
    """Whether the middle of 20 × 20 pixels holds an object."""
    return nn.Sequential(
        *_convolution(channels, 32, 3),
        *_convolution(32, 48, 3),
        nn.MaxPool2d(2),
        *_convolution(48, 96, 3),
        *_convolution(96, 64, 3),
        *_convolution(64, 96, 4),
        nn.Conv2d(96, 1, 1),
    )


def paper_wave_network() -> nn.Sequential:
    """The six layers of paper 001, less the last sigmoid."""
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise((2, 32, 16, 8, 4, 2, 1)):
        layer = nn.Conv2d(inputs, outputs, 3, padding=1)
        nn.init.kaiming_normal_(layer.weight)
        # The last layers have so few channels that they would otherwise often start dead.
        nn.init.constant_(layer.get_parameter("bias"), 0.1 if outputs > 1 else -5)
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers[:-1])


class MaximumAndMean(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        pooled = maps.amax(dim=(2, 3), keepdim=True), 3 * maps.mean(dim=(2, 3), keepdim=True)
        return torch.cat(pooled, dim=1)


def to_onnx(network: nn.Module, *, channels: int, side_px: int) -> bytes:
    graph = io.BytesIO()
    example = torch.ones(1, channels, side_px, side_px, device=next(network.parameters()).device)
    with warnings.catch_warnings():
        # The newer exporter takes many seconds, and training exports several times.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            network,
            (example,),
            graph,  # type: ignore[arg-type]
            input_names=["pixels"],
            dynamic_axes={"pixels": {0: "batch", 2: "rows", 3: "columns"}},
            opset_version=17,
            dynamo=False,
        )
    return graph.getvalue()


def _convolution(
    inputs: int, outputs: int, size: int, *, stride: int = 1, padding: int = 0, dilation: int = 1
) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
