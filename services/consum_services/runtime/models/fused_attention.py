"""Attention over unpadded sequences, as one Triton kernel with an online softmax (Dao, 2023).

All that varies between batches reaches the kernel as data, so it compiles once for each use.
Import this module late: only torch's GPU builds come with Triton.
"""

from typing import NamedTuple

import torch
import triton
import triton.language as tl
from torch import Tensor

SMALLEST_BLOCK = 16
"""The shortest side of a matrix product in Triton."""


class Tiles(NamedTuple):
    """The work of one launch. Each tile is up to `size` neighbouring queries, and their keys."""

    table: Tensor
    """int32 [tiles, 4]: the first query, the number of queries, the first key, that of keys."""
    size: int
    key_rows: Tensor | None = None
    """For keys that lie scattered: key i is then row `key_rows[i]` of the keys and the values."""


class RelativeBias(NamedTuple):
    """DeBERTa's two terms, each looked up by the bucket of the distance from key to query."""

    of_queries: Tensor
    """[heads, tokens, buckets]"""
    of_keys: Tensor
    """[heads, tokens, buckets]"""
    bucket: Tensor
    """int32, by distance, with 0 in the middle."""


def attend(
    q: Tensor, k: Tensor, v: Tensor, tiles: Tiles, scale: float, bias: RelativeBias | None = None
) -> Tensor:
    """[tokens, heads, head size] each, where only the tokens may be strided, and alike in k and v.
    -> [queries, hidden]. A query that is in no tile gets an undefined row."""
    queries, heads, head_size = q.shape
    context = q.new_empty(queries, heads * head_size)
    of_queries, of_keys, bucket = bias or (None, None, None)
    with torch.cuda.device_of(q):
        _attend[len(tiles.table), heads](
            *(q, k, v, context, tiles.table, tiles.key_rows, of_queries, of_keys, bucket),
            scale=scale,
            tokens=queries,
            buckets=bias.of_keys.shape[2] if bias else 0,
            zero_distance=len(bias.bucket) // 2 if bias else 0,
            Q_STRIDE=q.stride(0),
            KV_STRIDE=k.stride(0),
            HEADS=heads,
            HEAD_SIZE=head_size,
            HEAD_BLOCK=max(SMALLEST_BLOCK, triton.next_power_of_2(head_size)),
            QUERY_BLOCK=tiles.size,
            KEY_BLOCK=32 if bias else 64,  # With more, the bias's addresses spill from registers.
            num_stages=1 if bias else 2,
            enable_fp_fusion=True,
        )
    return context


@triton.jit(do_not_specialize=["tokens", "buckets", "zero_distance"])  # type: ignore[untyped-decorator]
def _attend(  # type: ignore[no-untyped-def]
    q,
    k,
    v,
    context,
    tiles,
    key_rows,
    bias_of_queries,
    bias_of_keys,
    bucket_by_distance,
    scale,
    tokens,
    buckets,
    zero_distance,
    Q_STRIDE: tl.constexpr,
    KV_STRIDE: tl.constexpr,
    HEADS: tl.constexpr,
    HEAD_SIZE: tl.constexpr,
    HEAD_BLOCK: tl.constexpr,
    QUERY_BLOCK: tl.constexpr,
    KEY_BLOCK: tl.constexpr,
):
    tile, head = tiles + 4 * tl.program_id(0), tl.program_id(1)
    query_count = tl.load(tile + 1)
    if query_count == 0:
        return
    first_key, key_count = tl.load(tile + 2), tl.load(tile + 3)
    query = tl.load(tile) + tl.arange(0, QUERY_BLOCK)[:, None]
    is_query = tl.arange(0, QUERY_BLOCK)[:, None] < query_count
    column = head * HEAD_SIZE + tl.arange(0, HEAD_BLOCK)[None, :]
    is_column = tl.arange(0, HEAD_BLOCK)[None, :] < HEAD_SIZE
    q_block = tl.load(q + query.to(tl.int64) * Q_STRIDE + column, is_query & is_column, other=0)

    highest = tl.full([QUERY_BLOCK], float("-inf"), tl.float32)
    total = tl.zeros([QUERY_BLOCK], tl.float32)
    weighted = tl.zeros([QUERY_BLOCK, HEAD_BLOCK], tl.float32)
    for start in range(0, key_count, KEY_BLOCK):
        key = first_key + start + tl.arange(0, KEY_BLOCK)
        is_key = start + tl.arange(0, KEY_BLOCK) < key_count
        if key_rows is not None:
            key = tl.load(key_rows + key, is_key, other=0)
        cell, is_cell = key.to(tl.int64)[:, None] * KV_STRIDE + column, is_key[:, None] & is_column
        k_block = tl.load(k + cell, is_cell, other=0)
        # "ieee" keeps float32 from being rounded to TF32, and means nothing in half precision.
        scores = tl.dot(q_block, tl.trans(k_block), input_precision="ieee") * scale
        if bucket_by_distance is not None:
            is_pair = is_query & is_key[None, :]
            distance = query - key[None, :]
            bucket = tl.load(bucket_by_distance + zero_distance + distance, is_pair, other=0)
            plane = head.to(tl.int64) * tokens * buckets
            by_query, by_key = query * buckets + bucket, key[None, :] * buckets + bucket
            scores += tl.load(bias_of_queries + plane + by_query, is_pair, other=0)
            scores += tl.load(bias_of_keys + plane + by_key, is_pair, other=0)
        scores = tl.where(is_key[None, :], scores, float("-inf"))

        higher = tl.maximum(highest, tl.max(scores, axis=1))
        shrink, weights = tl.exp(highest - higher), tl.exp(scores - higher[:, None])
        highest, total = higher, total * shrink + tl.sum(weights, axis=1)
        v_block = tl.load(v + cell, is_cell, other=0)
        weighted = tl.dot(
            weights.to(v_block.dtype), v_block, weighted * shrink[:, None], input_precision="ieee"
        )

    cells = context + query.to(tl.int64) * (HEADS * HEAD_SIZE) + column
    tl.store(cells, weighted / total[:, None], is_query & is_column)
