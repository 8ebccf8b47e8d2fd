"""Compiles the attention kernel for an H100, which takes no GPU, for batches of many shapes.

Prints, for each use, the shared memory in bytes of every binary that it needed.
"""

import json
import sys
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

from consum_services.runtime.decoding.static_step import _Memory
from consum_services.runtime.models import fused_attention
from consum_services.runtime.nli.fused import FusedAttention
from consum_services.runtime.nli.positions import Positions

HEADS = (16, 64)
CONFIG = SimpleNamespace(position_buckets=256, max_relative_positions=512)


class Compiler:
    """Stands in for the kernel, and for the driver that it asks for the target."""

    def __init__(self, kernel):
        self._kernel, self.use, self.binaries = kernel, "", {}

    def __getitem__(self, grid):
        def compile_only(*arguments, **options):
            binary = self._kernel.run(*arguments, grid=grid, warmup=True, **options)
            self.binaries.setdefault(self.use, {})[binary.hash] = binary

        return compile_only

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)

    def get_current_device(self):
        return 0

    def get_current_stream(self, device):
        return 0


def compile_all(dtype):
    compiler = fused_attention._attend = Compiler(fused_attention._attend)
    triton.runtime.driver.set_active(compiler)
    positions = Positions(*torch.zeros(2, HEADS[0], 512, HEADS[1], dtype=dtype), 1.0)
    for lengths in ([1], [2], [16, 16], [17], [5, 130]):
        attention = FusedAttention(lengths, CONFIG, torch.device("cpu"))
        for compiler.use, first_only in {"nli": False, "nli, last layer": True}.items():
            attention(torch.zeros(sum(lengths), 3, *HEADS, dtype=dtype), positions, first_only)
    for rows, length in ((16, 144), (48, 1024)):
        table = torch.zeros(rows, length, dtype=torch.int32)
        memory = _Memory(
            torch.zeros(2, 9, 2, *HEADS, dtype=dtype), table, table[:, 0], table[:, :4]
        )
        compiler.use = "past"
        memory.attend_past(1, torch.zeros(rows, 3, *HEADS, dtype=dtype))
        compiler.use = "source"
        memory.attend_source(1, torch.zeros(rows, *HEADS, dtype=dtype))
    return compiler.binaries


if __name__ == "__main__":
    by_use = compile_all(getattr(torch, sys.argv[1]))
    print(json.dumps({use: [b.metadata.shared for b in by_use[use].values()] for use in by_use}))
