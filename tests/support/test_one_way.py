"""The checker's attention, against a plain one that spells out every pair of tokens."""

import torch

from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights
from consum_services.runtime.nli import one_way
from consum_services.runtime.nli.deberta import LeanDeberta
from consum_services.runtime.nli.positions import buckets_by_distance


def plainly(model, claim, readings):
    source_tokens = sum(map(len, readings))
    places = torch.tensor([0, *range(one_way._CLASS_DISTANCE + 1, 999)][: len(claim)])
    to_source = source_tokens + one_way._GAP - torch.arange(source_tokens)
    distances = torch.cat([to_source.expand(len(claim), -1), places[:, None] - places], dim=1)
    buckets = buckets_by_distance(1000, model.config)[distances + 999]
    x = model.embed(claim)
    for index, layer in enumerate(model.layers):

        def attend(qkv, positions, first_only, index=index):
            q, *own = qkv.permute(1, 2, 0, 3)
            k, v = torch.cat([*(r.layers[index] for r in readings), torch.stack(own)], dim=2)
            scores = q @ k.mT * positions.scale
            scores += torch.einsum("hqd,hqkd->hqk", q, positions.keys[:, buckets])
            scores += torch.einsum("hkd,hqkd->hqk", k, positions.queries[:, buckets])
            return (scores.softmax(dim=2) @ v).transpose(0, 1).flatten(1)

        x = layer(x, attend)
    return x


def test_claims_together_give_what_each_gives_plainly(tiny_settings):
    checkpoint = Checkpoint(tiny_settings["support_model"])
    model = LeanDeberta(Weights(checkpoint, torch.device("cpu"), torch.float32))
    ours = one_way.OneWayDeberta(model, lambda _, layer, __: layer)
    readings = [ours.read(list(range(5, 45))), ours.read(list(range(50, 70)))]
    claims = [[0, 2, 9, 8, 7, 2], list(range(100, 130))]
    x = model.embed([*claims[0], *claims[1]])
    together = ours(x, torch.zeros_like(x), list(map(len, claims)), readings)
    plain = torch.cat([plainly(model, claim, readings) for claim in claims])
    torch.testing.assert_close(together, plain, atol=1e-4, rtol=1e-4)


def test_a_reading_in_8_bits_takes_less_memory_and_keeps_small_tokens_beside_a_large_one():
    torch.manual_seed(0)
    layers = torch.randn(3, 2, 4, 50, 64)
    layers[:, :, :, 7] *= 1000
    exact = one_way.Reading(list(layers))
    ours = one_way.Int8Reading(exact)
    assert len(ours) == 50
    assert ours.bytes < 0.27 * exact.bytes
    errors = (ours.layer(2) - layers[2]).norm(dim=3) / layers[2].norm(dim=3)
    assert errors.max() < 0.015
