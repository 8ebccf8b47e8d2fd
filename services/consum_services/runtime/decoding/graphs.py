"""CUDA graphs: all launches of a function, replayed by one call."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import torch

Key = TypeVar("Key")
Work = Callable[[], None]


def captured(works: Mapping[Key, Work], device: torch.device) -> dict[Key, Work]:
    """Each work reads and writes only tensors that outlive it, so all can share their scratch
    memory. Give the largest first. A CPU has no graphs, and gets the works back."""
    if device.type == "cpu":
        return dict(works)
    replays: dict[Key, Work] = {}
    with torch.cuda.device(device):
        pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        for key, work in works.items():
            with torch.cuda.stream(stream):
                work()  # Triton compiles and cuBLAS allocates, which a capture can't hold.
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
                work()
            replays[key] = graph.replay
    return replays
