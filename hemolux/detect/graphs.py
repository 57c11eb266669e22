"""Running ONNX graphs."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from hemolux.errors import InputError

MAX_THREADS = 8
INPUT_NAME = "pixels"

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")


def run_graph(graph: bytes, batch: NDArray[np.float32]) -> NDArray[np.float32]:
    return _session(graph).run(None, {INPUT_NAME: batch})[0]


def require_loadable(graph: bytes) -> None:
    """Refuse a graph that `run_graph` could not run, without running it."""
    if [each.name for each in _session(graph).get_inputs()] != [INPUT_NAME]:
        raise InputError("The model is damaged: its network does not take a picture.")


def in_parallel(work: Callable[[Piece], Outcome], pieces: Sequence[Piece]) -> Iterator[Outcome]:
    """Map over pieces in order. A thread for each piece also shares out the NumPy work."""
    if len(pieces) == 1:
        yield work(pieces[0])
        return
    # BLAS would start threads of its own within each of ours, and they would only spin.
    with (
        _native_threads().limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as pool,
    ):
        yield from pool.map(work, pieces)


@cache
def _native_threads() -> ThreadpoolController:
    return ThreadpoolController()


@lru_cache(maxsize=8)
def _session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Tiles come in many shapes, and a plan for each would hold on to memory.
    options.enable_mem_pattern = False
    # A graph may name files that hold its weights. Below this path, there can be none.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no other base class.
        raise InputError(f"The model is damaged: its network cannot be loaded. {error}") from error
