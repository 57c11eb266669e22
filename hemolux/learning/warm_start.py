"""Starting from the weights of any finished model, which are read from its graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

from hemolux.errors import TrainingError

# A tuned model learns more slowly, so that it keeps what it knew.
TUNING_RATE_FACTOR = 0.25


def convolutions_of(graph: bytes) -> list[tuple[Tensor, Tensor]]:
    """Each one's kernel and bias, in order, with any batch normalisation folded in."""
    content = onnx.load_from_string(graph).graph
    arrays = {array.name: torch.tensor(to_array(array)) for array in content.initializer}
    for node in content.node:
        if node.op_type == "Identity" and node.input[0] in arrays:
            arrays[node.output[0]] = arrays[node.input[0]]
    layers = [node.input[1:] for node in content.node if node.op_type == "Conv"]
    if not all(len(names) == 2 and set(names) <= arrays.keys() for names in layers):
        raise _other_network()
    return [(arrays[kernel], arrays[bias]) for kernel, bias in layers]


@contextmanager
def taking_weights(body: nn.Sequential, graph: bytes, *, keeps_head: bool) -> Iterator[None]:
    """Run one batch through `body` within this, and it then computes what `graph` does.

    The batch gives each normalisation the scale and offset that undo it.
    """
    layers = list(body)
    places = [index for index, layer in enumerate(layers) if isinstance(layer, nn.Conv2d)]
    weights = convolutions_of(graph)
    if len(weights) != len(places):
        raise _other_network()
    hooks = []
    with torch.no_grad():
        for index, (kernel, bias) in zip(
            places if keeps_head else places[:-1], weights, strict=False
        ):
            convolution = layers[index]
            assert isinstance(convolution, nn.Conv2d)
            if kernel.shape != convolution.weight.shape:
                raise _other_network()
            convolution.weight.copy_(kernel)
            if convolution.bias is None:
                hooks.append(layers[index + 1].register_forward_pre_hook(partial(_undo, bias)))
            else:
                convolution.bias.copy_(bias)
        yield
    for hook in hooks:
        hook.remove()


def _undo(bias: Tensor, norm: nn.BatchNorm2d, inputs: tuple[Tensor]) -> None:
    variance, mean = torch.var_mean(inputs[0].float(), dim=(0, 2, 3), correction=0)
    norm.weight.copy_((variance + norm.eps).sqrt())
    norm.bias.copy_(mean + bias.to(mean.device))
    norm.get_buffer("running_mean").copy_(mean)
    norm.get_buffer("running_var").copy_(variance)


def _other_network() -> TrainingError:
    return TrainingError(
        "The model to start from has another network. Fine-tuning needs the same recipe, "
        "the same kind of image and the same number of exposures."
    )
