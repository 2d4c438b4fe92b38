import warnings

import pytest
import torch
import xgrammar
from operands import DTYPES, masked_logits

from warpsafe import apply_token_bitmask_inplace

logits_bitmask = torch.ops.warpsafe.logits_bitmask


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "options", [{}, {"vocab_size": 150}, {"indices": [2, 0]}, {"indices": [1], "vocab_size": 33}]
)
def test_matches_xgrammar(each_device, dtype, options):
    logits, mask, _ = masked_logits(each_device, dtype=dtype)
    expected = logits.cpu().clone()
    xgrammar.apply_token_bitmask_inplace(expected, mask.cpu(), **options)
    assert expected.isinf().any()
    assert apply_token_bitmask_inplace(logits, mask, **options) is None
    assert torch.equal(logits.cpu(), expected)


def test_a_view_changes_nothing_around_it(each_device):
    _, mask, allowed = masked_logits(each_device, 3, 100)
    whole = torch.randn(3, 104, dtype=torch.bfloat16, device=each_device)
    expected = whole.clone()
    expected[:, 1:101].masked_fill_(~allowed, -torch.inf)
    apply_token_bitmask_inplace(whole[:, 1:101], mask.repeat(1, 2)[:, :4])
    assert torch.equal(whole, expected)


def test_vectors_and_a_broadcast_mask(each_device):
    logits, mask, allowed = masked_logits(each_device, 3, 128)
    expected = logits.where(allowed[0], -torch.inf)
    apply_token_bitmask_inplace(logits[0], mask[0])
    apply_token_bitmask_inplace(logits[1:], mask[0].expand(2, -1))
    assert torch.equal(logits, expected)


@pytest.mark.parametrize(
    "make",
    [
        list,
        tuple,
        torch.tensor,
        lambda rows: torch.tensor(rows, dtype=torch.int32).repeat_interleave(2)[::2],
    ],
)
def test_indices_and_row_map_in_any_form(device, make):
    logits, mask, allowed = masked_logits(device)
    expected = logits.where(allowed, -torch.inf)
    expected[1] = logits[1]
    compact = logits.clone()
    apply_token_bitmask_inplace(logits, mask, indices=make([2, 0]))
    apply_token_bitmask_inplace(compact, mask[[2, 0]], row_map=make([2, 0]))
    assert torch.equal(logits, expected)
    assert torch.equal(compact, expected)


@pytest.mark.parametrize("row", [2**32 + 1, -(2**32) + 1, 2**31, 2**63 - 1, -(2**63)])
def test_a_row_beyond_32_bits_is_out_of_range(device, row):
    logits, mask, _ = masked_logits(device)
    apply_token_bitmask_inplace(logits, mask, indices=torch.tensor([row]))
    apply_token_bitmask_inplace(logits, mask[:1], row_map=torch.tensor([row]))
    assert logits.isfinite().all()


def test_spare_mask_rows_are_ignored_as_in_xgrammar(device):
    logits, mask, allowed = masked_logits(device)
    apply_token_bitmask_inplace(logits[:2], mask)
    assert torch.equal(logits[:2].isfinite(), allowed[:2])
    assert logits[2].isfinite().all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("vocab_size", "tokens"), [(None, 64), (50, 50)])
def test_the_tail_is_the_callers_choice(device, vocab_size, tokens):
    logits, mask, allowed = masked_logits(device, columns=70, tokens=64)
    with pytest.raises(RuntimeError, match="70"):
        apply_token_bitmask_inplace(logits, mask, vocab_size=vocab_size, tail="refuse")
    for tail in ("keep", "mask"):
        apply_token_bitmask_inplace(logits, mask, vocab_size=vocab_size, tail=tail)
        assert torch.equal(logits[:, :tokens].isfinite(), allowed[:, :tokens])
        assert logits[:, tokens:].isfinite().eq(tail == "keep").all()


def test_no_rows_is_no_work(device):
    logits, mask, _ = masked_logits(device)
    apply_token_bitmask_inplace(logits, mask, indices=[])
    apply_token_bitmask_inplace(logits[:0], mask[:0])
    logits_bitmask(logits[:0], mask[:0])
    assert logits.isfinite().all()


def test_a_narrow_mask_warns_unless_vocab_size_is_given(device):
    logits, mask, allowed = masked_logits(device, columns=70, tokens=64)
    with pytest.warns(UserWarning, match="64 of 70 tokens.*left unmasked"):
        apply_token_bitmask_inplace(logits, mask)
    assert torch.equal(logits.isfinite(), torch.nn.functional.pad(allowed, (0, 6), value=True))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        apply_token_bitmask_inplace(logits, mask, vocab_size=64)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, m: {"logits": s.double()}, "logits has dtype float64"),
        (lambda s, m: {"logits": s[None]}, r"logits has shape \[1, 3, 203\]"),
        (lambda s, m: {"logits": s[0, 0]}, r"logits has shape \[\]"),
        (lambda s, m: {"logits": s[:, ::2]}, r"logits has strides \[203, 2\]"),
        (lambda s, m: {"logits": s[0].expand(3, -1)}, "logits.stride is 0"),
        (lambda s, m: {"bitmask": m.long()}, "bitmask has dtype int64; expected int32"),
        (lambda s, m: {"bitmask": m[:2]}, "bitmask has 2 rows; expected 3"),
        (lambda s, m: {"bitmask": m.T.contiguous().T}, "bitmask has strides"),
        (lambda s, m: {"bitmask": m.to("meta")}, "bitmask is on meta"),
        (lambda s, m: {"vocab_size": 204}, "vocab_size is 204; expected at most 203"),
        (lambda s, m: {"vocab_size": -1}, "vocab_size is -1"),
        (lambda s, m: {"indices": [3]}, "indices holds 3; expected rows from 0 to 2"),
        (lambda s, m: {"indices": [0.5]}, "indices has dtype torch.float32"),
        (lambda s, m: {"indices": s[:, 0] > 0}, "indices has dtype torch.bool"),
        (lambda s, m: {"indices": m[:1, :1]}, r"indices has shape \[1, 1\]"),
        (lambda s, m: {"row_map": [0]}, "row_map.size is 1; expected 3"),
        (lambda s, m: {"row_map": [0, 1, 2], "indices": [0]}, "indices and row_map are both set"),
        (lambda s, m: {"tail": "drop"}, "tail is 'drop'"),
        (lambda s, m: {"backend": "tpu"}, "backend is 'tpu'"),
    ],
)
def test_a_bad_argument_is_named(device, change, message):
    logits, mask, _ = masked_logits(device)
    arguments = {"logits": logits, "bitmask": mask, **change(logits, mask)}
    with pytest.raises((RuntimeError, ValueError), match=message):
        apply_token_bitmask_inplace(**arguments)
    assert logits.isfinite().all()


def test_logits_bitmask_has_the_schema_of_tensorrt_llm():
    assert str(logits_bitmask.default._schema) == (
        "warpsafe::logits_bitmask(Tensor(a!) logits, Tensor bitmask, Tensor? token_mask=None, "
        "Tensor? d2t=None) -> ()"
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("mask_dtype", [torch.int32, torch.uint32])
def test_logits_bitmask_with_token_mask_and_d2t(each_device, dtype, mask_dtype):
    logits, mask, allowed = masked_logits(each_device, 3, 50, dtype, tokens=200)
    tokens = torch.randperm(200, device=each_device)[:50]
    d2t = (tokens - torch.arange(50, device=each_device)).int()
    token_mask = torch.tensor([7, 0, 1], dtype=torch.int32, device=each_device)
    expected = logits.where(allowed[:, tokens] | (token_mask == 0)[:, None], -torch.inf)
    logits_bitmask(logits, mask.view(mask_dtype), token_mask=token_mask, d2t=d2t)
    assert torch.equal(logits, expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s, m: {"logits": s[0]}, r"logits has shape \[203\]; expected 2 dimensions"),
        (lambda s, m: {"logits": s[:, :100]}, "logits has shape .* expected a contiguous tensor"),
        (lambda s, m: {"bitmask": m[:, :6]}, "bitmask has shape .* expected a contiguous tensor"),
        (lambda s, m: {"bitmask": m[:, :6].clone()}, "bitmask covers 192 tokens; .* at least 203"),
        (lambda s, m: {"bitmask": m.to("meta")}, "bitmask is on meta"),
        (lambda s, m: {"token_mask": m[0]}, "token_mask.size is 7; expected 3"),
        (lambda s, m: {"token_mask": m[:, 0]}, "token_mask has shape .* a contiguous tensor"),
        (lambda s, m: {"token_mask": m[:, 0].long()}, "token_mask has dtype int64"),
        (lambda s, m: {"d2t": m[0]}, "d2t.size is 7; expected 203"),
        (lambda s, m: {"d2t": m}, r"d2t has shape \[3, 7\]"),
    ],
)
def test_logits_bitmask_names_a_bad_argument(device, change, message):
    logits, mask, _ = masked_logits(device)
    with pytest.raises(RuntimeError, match=message):
        logits_bitmask(**{"logits": logits, "bitmask": mask, **change(logits, mask)})
    assert logits.isfinite().all()
