import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import sliding_window_view

from hemolux.detect.dense import UNLIT_LOGIT, at_source_pixels, dense_logits
from hemolux.detect.view import View
from hemolux.detect.window import Outputs, WindowNetwork
from hemolux.learning import networks

OUTPUTS = Outputs(1)
LEVELS = np.array([2, 4], np.float32)


def untrained(recipe):
    torch.manual_seed(0)
    if recipe == "paper":
        window_px, front = networks.PAPER_WINDOW_PX, networks.WeightedSum(2)
        body = networks.paper_network(1, OUTPUTS.count)
    else:
        window_px, front = networks.DETECTOR_WINDOW_PX, networks.LogContrast()
        body = networks.detector(2, OUTPUTS.count, widths=(16, 16, 16))
    module = networks.Network(front, body, has_own_background=False).eval()
    graph = networks.to_onnx(module, channels=2, side_px=window_px)
    return module, WindowNetwork(graph, window_px, OUTPUTS, is_isotropic=False)


@pytest.mark.parametrize("recipe", ["fast", "paper"])
@pytest.mark.parametrize(("shape", "tile_px"), [((37, 33), 16), ((32, 21), 512), ((5, 9), 16)])
def test_dense_map_equals_window_by_window(recipe, shape, tile_px):
    module, network = untrained(recipe)
    pixels = np.random.default_rng(0).uniform(0.1, 20, (2, *shape)).astype(np.float32)
    channel, side = OUTPUTS.inside.start, network.window_px
    padded = np.pad(pixels / LEVELS[:, None, None], ((0, 0), *[(side // 2,) * 2] * 2), "reflect")
    windows = sliding_window_view(padded, (side, side), axis=(1, 2))[:, :-1, :-1]
    batch = windows.transpose(1, 2, 0, 3, 4).reshape(-1, 2, side, side)
    with torch.no_grad():
        expected = module(torch.tensor(batch))[:, channel].reshape(shape).numpy()

    dense = dense_logits(View(pixels), LEVELS, network, channel, tile_px=tile_px)
    assert np.abs(dense - expected).max() < 0.001 * expected.std()


def test_an_eyepiece_surround_is_never_marked():
    pixels = np.ones((2, 96, 320), np.float32) * LEVELS[:, None, None]
    pixels[..., :160] = 0
    dense = dense_logits(View(pixels, is_photograph=True), LEVELS, untrained("fast")[1], 1)
    assert (dense[:, :160] == UNLIT_LOGIT).all()
    assert (dense[:, 200:] > UNLIT_LOGIT).all()


@pytest.mark.parametrize("scale", [1, 2, 2.6])
def test_enlarging_keeps_places(scale):
    view = View(np.zeros((1, 41, 53)), scale)
    corner_x = np.tile(np.arange(view.width, dtype=np.float32) * scale, (view.height, 1))
    enlarged = at_source_pixels(corner_x, view)
    assert enlarged.shape == (41, 53)
    assert enlarged[7, :48] == pytest.approx(np.arange(48) + 0.5, abs=1e-4)
