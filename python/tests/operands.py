"""Random operands, and references that share nothing with the kernels."""

import torch
from bitsandbytes import functional
from xgrammar.testing import bool_mask_to_bitmask

DTYPES = [torch.float32, torch.float16, torch.bfloat16]


def masked_logits(device, rows=3, columns=203, dtype=torch.float32, tokens=None):
    """Logits, their bitmask, and the same mask as booleans."""
    allowed = torch.rand(rows, tokens or columns) < 0.5
    logits = torch.randn(rows, columns, dtype=dtype, device=device)
    return logits, bool_mask_to_bitmask(allowed).to(device), allowed.to(device)


def quantised(device, outputs=24, inputs=128, **options):
    options = {"quant_type": "nf4", "compress_statistics": True, **options}
    with torch.compiler.set_stance("force_eager"):  # On CPUs it would compile for a minute.
        return functional.quantize_4bit(torch.randn(outputs, inputs, device=device), **options)


def dequantised(packed, state):
    """In fp64. bitsandbytes' own CPU code misreads blocks that straddle rows."""
    pairs = packed.reshape(-1).view(torch.uint8).long()
    nibbles = torch.stack([pairs >> 4, pairs & 15], dim=1).view(-1)[: state.shape.numel()]
    scales = state.absmax
    if state.nested:
        outer = state.state2.absmax.repeat_interleave(256)[: len(scales)]
        scales = state.state2.code[scales.long()].double() * outer + state.offset
    scales = scales.double().repeat_interleave(state.blocksize)[: len(nibbles)]
    return (state.code[nibbles] * scales).view(state.shape)


def assert_product(found, x, packed, state, bias=0):
    expected = x.double() @ dequantised(packed, state).T + bias
    assert (found.shape, found.dtype, found.device) == (expected.shape, x.dtype, x.device)
    tolerance = {torch.float32: 2e-6, torch.float16: 1e-3, torch.bfloat16: 8e-3}[x.dtype]
    assert (found - expected).abs().max() <= tolerance * expected.abs().max()


def operator_arguments(x, packed, state):
    """Those of torch.ops.warpsafe.gemv_4bit, in its order, for nested scales."""
    return {
        "A": x,
        "B": packed,
        "outputs": state.shape[0],
        "inputs": state.shape[1],
        "absmax": state.state2.absmax,
        "blocksize": state.blocksize,
        "quant_type": state.quant_type,
        "bias": None,
        "absmax_8bit": state.absmax,
        "absmax_code": state.state2.code,
        "absmax_offset": state.offset,
        "code": None,
        "portable": False,
        "dependent_launch": False,
    }


def operators_called(function):
    """warpsafe's operators that `function` calls."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        function()
    return [event.name for event in profile.events() if event.name.startswith("warpsafe::")]
