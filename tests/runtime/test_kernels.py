"""The CPU's quicker arithmetic, against the plain one."""

import os
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F

from consum_services.runtime.models import int8
from consum_services.runtime.models.attention import attention
from consum_services.runtime.models.layers import FeedForward, Int8Linear, LayerNorm


def relative_error(ours, plain):
    return float((ours.float() - plain).norm() / plain.norm())


@pytest.mark.parametrize("without_vnni", [False, True])
@pytest.mark.parametrize("shape", [(256, 128), (128, 512), (3, 100), (3000, 256)])
def test_int8_agrees_with_float32_and_does_not_depend_on_the_batch(
    shape, without_vnni, monkeypatch
):
    if without_vnni:
        monkeypatch.setattr(int8, "_has_vnni", lambda: False)
    torch.manual_seed(0)
    weight, bias, x = torch.randn(shape), torch.randn(shape[0]), torch.randn(40, shape[1])
    x[0], x[1] = 0, 1000 * x[1]
    layer = Int8Linear(weight, bias)
    plain = F.linear(x, weight, bias)
    assert relative_error(layer(x)[1], plain[1]) < 0.06
    assert relative_error(layer(x)[2:], plain[2:]) < 0.025
    assert torch.equal(layer(x)[0], bias)
    assert torch.equal(layer(x)[5:6], layer(x[5:6]))


def test_int8_keeps_small_inputs_beside_a_huge_one():
    torch.manual_seed(0)
    weight, x = torch.randn(128, 512), torch.randn(40, 512)
    weight[:, 7], x[:, 7] = 0, 150
    assert relative_error(Int8Linear(weight, torch.zeros(128))(x), x @ weight.T) < 0.15


def test_int8_does_not_saturate_on_a_cpu_without_vnni():
    program = (
        "import torch; from consum_services.runtime.models.layers import Int8Linear;"
        "print(float(Int8Linear(torch.ones(64, 64), torch.zeros(64))(torch.ones(4, 64)).mean()))"
    )
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    run = subprocess.run([sys.executable, "-c", program], env=held, capture_output=True, check=True)
    assert float(run.stdout) == pytest.approx(64, rel=1e-3)


def test_a_long_batch_goes_through_the_feed_forward_layers_as_it_would_whole():
    torch.manual_seed(0)
    expand = Int8Linear(torch.randn(256, 64), torch.randn(256), gelu=True)
    contract = Int8Linear(torch.randn(64, 256), torch.randn(64))
    norm, x = LayerNorm(torch.ones(64), torch.zeros(64), 1e-5), torch.randn(901, 64)
    whole = norm(x + contract(expand(x)))
    torch.testing.assert_close(FeedForward(expand, contract, norm)(x), whole)


def test_attention_by_products_agrees_with_the_fused_kernel():
    torch.manual_seed(0)
    (q, k, v), bias = torch.randn(3, 1, 6, 600, 16), torch.randn(1, 6, 600, 600)
    ours = attention(q.bfloat16(), k.bfloat16(), v.bfloat16(), bias.bfloat16(), scale=0.1)
    assert relative_error(ours, F.scaled_dot_product_attention(q, k, v, bias, scale=0.1)) < 0.02


def test_a_decoders_attention_in_float32_agrees_with_the_fused_kernel():
    torch.manual_seed(0)
    q, (k, v) = torch.randn(8, 6, 1, 16).bfloat16(), torch.randn(2, 8, 6, 40, 16).bfloat16()
    ours = attention(q, k, v)
    assert ours.dtype == q.dtype
    assert relative_error(ours, F.scaled_dot_product_attention(q, k, v).float()) < 0.02
