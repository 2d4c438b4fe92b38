import ast
import copy
import inspect
import sys
import weakref
from types import SimpleNamespace

import bitsandbytes as bnb
import pytest
import torch
from operands import DTYPES, assert_product, operator_arguments, operators_called, quantised

import warpsafe
from warpsafe._binding import try_gemv_4bit

operator = torch.ops.warpsafe.gemv_4bit


def short_cut(arguments):
    """The eager short cut on the operator's arguments."""
    a = SimpleNamespace(**arguments)
    state = SimpleNamespace(
        shape=(a.outputs, a.inputs),
        blocksize=a.blocksize,
        quant_type=a.quant_type,
        nested=True,
        absmax=a.absmax_8bit,
        offset=a.absmax_offset,
        state2=SimpleNamespace(blocksize=256, absmax=a.absmax, code=a.absmax_code),
    )
    return try_gemv_4bit(a.A, a.B, state, a.bias, a.code, 16, a.portable, a.dependent_launch)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(warpsafe.gemv_4bit, bnb.functional.gemv_4bit), (warpsafe.matmul_4bit, bnb.matmul_4bit)],
)
def test_the_signatures_are_those_of_bitsandbytes(ours, theirs):
    def positional(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind != p.KEYWORD_ONLY]

    assert positional(ours) == positional(theirs)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("quant_type", ["nf4", "fp4"])
@pytest.mark.parametrize("nested", [False, True])
def test_matches_dequantised_weights(each_device, dtype, quant_type, nested):
    packed, state = quantised(each_device, quant_type=quant_type, compress_statistics=nested)
    x = torch.randn(2, 3, 128, dtype=dtype, device=each_device)
    bias = torch.randn(24, dtype=dtype, device=each_device)
    assert_product(warpsafe.gemv_4bit(x[0, 0], packed.t(), state=state), x[0, 0], packed, state)
    assert_product(warpsafe.matmul_4bit(x, packed, state, bias=bias), x, packed, state, bias)


@pytest.mark.parametrize("quant_type", ["nf4", "fp4"])
@pytest.mark.parametrize("nested", [False, True])
def test_matches_bitsandbytes(each_device, quant_type, nested):
    packed, state = quantised(each_device, quant_type=quant_type, compress_statistics=nested)
    x, bias = torch.randn(3, 128, device=each_device), torch.randn(24, device=each_device)
    found = warpsafe.matmul_4bit(x, packed, state, bias=bias)
    expected = bnb.matmul_4bit(x, packed, state, bias=bias)
    torch.testing.assert_close(found, expected, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ((7, 33), {}),
        ((5, 80), {"blocksize": 32}),
        ((16, 256), {"blocksize": 4096}),
        ((24, 128), {"quant_storage": torch.bfloat16}),
        ((24, 128), {"quant_storage": torch.float32}),
        ((130, 128), {}),  # More than one nested scale.
    ],
)
def test_any_shape_blocksize_and_storage(each_device, shape, options):
    packed, state = quantised(each_device, *shape, **options)
    x = torch.randn(warpsafe.MAX_ROWS + 1, shape[1], device=each_device)
    assert_product(warpsafe.gemv_4bit(x, packed, state=state), x, packed, state)


@pytest.mark.parametrize("option", ["portable", "dependent_launch"])
def test_options_keep_the_result(device, option):
    packed, state = quantised(device, 64, 512)
    x = torch.randn(1, 512, dtype=torch.bfloat16, device=device)
    assert_product(warpsafe.matmul_4bit(x, packed, state, **{option: True}), x, packed, state)


def test_gemv_uses_the_code_of_the_state(device):
    packed, state = quantised(device)
    x = torch.randn(1, 128, device=device)
    negated = copy.copy(state)
    negated.code = -state.code
    assert_product(-warpsafe.gemv_4bit(x, packed, state=negated), x, packed, state)


def test_strided_and_empty_inputs(device):
    packed, state = quantised(device)
    x = torch.randn(128, 6, device=device).T[::2]
    assert_product(warpsafe.matmul_4bit(x, packed, state), x, packed, state)
    assert warpsafe.matmul_4bit(x[:0], packed, state).shape == (0, 24)


def test_a_16_bit_offset(device):
    packed, state = quantised(device)
    x = torch.randn(1, 128, device=device)
    state.offset = state.offset.half()
    found = warpsafe.matmul_4bit(x, packed, state)
    state.offset = state.offset.float()
    assert_product(found, x, packed, state)


def test_out_receives_the_result(device):
    packed, state = quantised(device)
    x, out = torch.randn(2, 128, device=device), torch.empty(2, 24, device=device)
    assert warpsafe.gemv_4bit(x, packed, out, state=state) is out
    assert_product(out, x, packed, state)
    with pytest.raises(ValueError, match=r"out has dtype torch\.float16; expected torch\.float32"):
        warpsafe.matmul_4bit(x, packed, state, out.half())
    with pytest.raises(ValueError, match="out has shape"):
        warpsafe.matmul_4bit(x[:1], packed, state, out)


@pytest.mark.parametrize("name", ["A", "bias", "absmax", "absmax_code", "absmax_offset", "code"])
def test_an_input_may_lie_at_any_byte(device, name):
    if device != "cpu":
        pytest.skip("only a file mapped on the CPU gives such a tensor")
    packed, state = quantised(device)
    x, bias = torch.randn(2, 128), torch.randn(24)
    arguments = {**operator_arguments(x, packed, state), "bias": bias, "code": state.code}
    given = arguments[name]
    skewed = torch.frombuffer(bytearray(given.nbytes + 1), dtype=given.dtype, offset=1)
    arguments[name] = skewed.view(given.shape).copy_(given)
    assert skewed.data_ptr() % 4
    assert_product(torch.ops.warpsafe.gemv_4bit(**arguments), x, packed, state, bias)


def test_the_product_does_not_import_its_own_stand_ins():
    imports = ast.walk(ast.parse(inspect.getsource(warpsafe._gemv)))
    assert "_bitsandbytes" not in [i.module for i in imports if isinstance(i, ast.ImportFrom)]


@pytest.mark.parametrize(("inputs", "blocksize"), [(128, 64), (256, 64), (256, 32), (80, 64)])
@pytest.mark.filterwarnings("ignore:inner dimension")
def test_matmul_takes_rows_up_to_the_devices_limit(device, monkeypatch, inputs, blocksize):
    weights = torch.randn(24, inputs, device=device)
    packed, state = bnb.functional.quantize_4bit(weights, blocksize=blocksize)
    limit = warpsafe.max_rows(weights.half(), blocksize=blocksize)
    assert limit >= warpsafe.MAX_ROWS
    x = torch.randn(limit + 1, inputs, dtype=torch.float16, device=device)
    assert operators_called(lambda: warpsafe.matmul_4bit(x[1:], packed, state))
    assert not operators_called(lambda: warpsafe.matmul_4bit(x, packed, state))
    assert try_gemv_4bit(x, packed, state, None, None, None, False, False) is None
    monkeypatch.delattr(warpsafe._gemv, "_multiply")
    assert_product(warpsafe.matmul_4bit(x[1:], packed, state), x[1:], packed, state)


def test_matmul_leaves_many_rows_to_bitsandbytes(device):
    packed, state = quantised(device)
    x = torch.randn(warpsafe.MAX_ROWS + 1, 128, device=device)
    assert operators_called(lambda: warpsafe.matmul_4bit(x[1:], packed, state))
    assert not operators_called(lambda: warpsafe.matmul_4bit(x, packed, state))
    assert torch.equal(warpsafe.matmul_4bit(x, packed, state), bnb.matmul_4bit(x, packed, state))


@pytest.mark.parametrize("learned", ["A", "bias"])
def test_matmul_leaves_gradients_to_bitsandbytes(device, learned):
    packed, state = quantised(device)
    tensors = {"A": torch.randn(2, 128, device=device), "bias": torch.randn(24, device=device)}
    tensors[learned].requires_grad_()

    def gradient(matmul):
        result = matmul(B=packed, quant_state=state, **tensors)
        return torch.autograd.grad(result.square().sum(), tensors[learned])[0]

    assert torch.equal(gradient(warpsafe.matmul_4bit), gradient(bnb.matmul_4bit))


def test_matmul_leaves_transposed_weights_to_bitsandbytes(device):
    packed, state = quantised(device)
    x = torch.randn(1, 24, device=device)
    with pytest.warns(DeprecationWarning, match="Re-quantize"):
        assert warpsafe.matmul_4bit(x, packed, state).shape == (1, 128)


def test_an_unusable_state_is_named(device):
    packed, state = quantised(device)
    x = torch.randn(1, 128, device=device)
    with pytest.raises(ValueError, match="state is None"):
        warpsafe.gemv_4bit(x, packed)
    state.state2.blocksize = 128
    with pytest.raises(ValueError, match="nested blocksize is not 256"):
        warpsafe.gemv_4bit(x, packed, state=state)
    state.shape = (2, 12, 128)
    with pytest.raises(ValueError, match=r"quant_state.shape is \[2, 12, 128\]"):
        warpsafe.matmul_4bit(x, packed, state)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_short_cut_gives_the_bits_of_the_operator(device, dtype):
    packed, state = quantised(device)
    x = torch.randn(2, 3, 128, dtype=dtype, device=device)
    arguments = operator_arguments(x[1:], bnb.nn.Params4bit(packed.t()), state)
    arguments["bias"] = torch.randn(25, dtype=dtype, device=device)[1:]
    found, expected = short_cut(arguments), operator(**arguments)
    assert torch.equal(found, expected)
    assert (found.dtype, found.stride()) == (expected.dtype, expected.stride())


@pytest.mark.parametrize("nested", [False, True])
def test_plain_calls_take_the_short_cut_and_leak_nothing(device, monkeypatch, nested):
    packed, state = quantised(device, compress_statistics=nested)
    x = torch.randn(1, 128, device=device)
    bias = torch.randn(24, device=device, requires_grad=True)
    monkeypatch.delattr(warpsafe._gemv, "_multiply")
    objects = [x, packed, bias, state, state.absmax, state.code, state.shape]
    before = list(map(sys.getrefcount, objects))
    with torch.no_grad():
        found = warpsafe.matmul_4bit(x, packed, state, bias=bias)
    warpsafe.gemv_4bit(x, packed, state=state)
    assert list(map(sys.getrefcount, objects)) == before
    result = weakref.ref(found)
    del found
    assert result() is None


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("A", lambda a: a["A"].double(), "A has dtype float64"),
        ("A", lambda a: a["A"].short(), "A has dtype Short"),
        (
            "A",
            lambda a: a["A"].view(4, 64),
            r"A has shape \[4, 64\]; expected a last extent of 128",
        ),
        ("A", lambda a: a["A"][0, 0], r"A has shape \[\]"),
        ("B", lambda a: a["B"][1:], "B holds 1535 bytes"),
        ("B", lambda a: a["B"].view(torch.int32).view(-1), "B has dtype int32"),
        ("B", lambda a: a["B"].view(24, 64).T, "B has shape .* expected a contiguous tensor"),
        ("B", lambda a: a["B"].to("meta"), "B is on meta"),
        ("outputs", lambda a: -24, "B holds 1536 bytes"),
        ("outputs", lambda a: 2**62, "B holds 1536 bytes"),
        ("absmax", lambda a: a["absmax"].half(), "absmax has dtype float16; expected float32"),
        ("absmax", lambda a: a["absmax"].repeat(2), "absmax.size is 2; expected 1"),
        ("blocksize", lambda a: 48, "blocksize is 48"),
        ("blocksize", lambda a: 2**32 + 64, "blocksize is"),
        ("quant_type", lambda a: "int4", "quant_type is 'int4'"),
        ("bias", lambda a: a["A"][0, :24].half(), "bias has dtype float16; expected float32"),
        ("bias", lambda a: a["A"][0, :23], "bias has 23 elements; expected 24"),
        ("bias", lambda a: a["A"][:1, :24], r"bias has shape \[1, 24\]"),
        ("bias", lambda a: a["A"][0, :48:2], "bias has shape .* expected a contiguous tensor"),
        ("absmax_8bit", lambda a: a["absmax_8bit"][1:], "absmax_8bit.size is 47; expected 48"),
        ("absmax_code", lambda a: None, "absmax_code.size is 0; expected 256"),
        ("absmax_offset", lambda a: None, "absmax_offset is null"),
        ("absmax_offset", lambda a: a["A"][0], "absmax_offset has 128 elements"),
        ("code", lambda a: a["absmax_code"], "code.size is 256; expected 16"),
    ],
)
def test_a_bad_argument_is_named(device, name, change, message):
    packed, state = quantised(device)
    arguments = operator_arguments(torch.randn(2, 128, device=device), packed.view(-1), state)
    arguments[name] = change(arguments)
    assert short_cut(arguments) is None
    with pytest.raises(RuntimeError, match=message):
        operator(**arguments)
