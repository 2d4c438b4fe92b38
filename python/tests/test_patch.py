import sys
import types

import bitsandbytes as bnb
import pytest
import torch
import transformers
import xgrammar
from operands import assert_product, masked_logits, operators_called, quantised

import warpsafe


@pytest.fixture(autouse=True)
def _unpatched():
    yield
    warpsafe.unpatch_bitsandbytes()
    warpsafe.unpatch_xgrammar()


def linear_4bit(dense, device):
    layer = bnb.nn.Linear4bit(
        dense.in_features, dense.out_features, dense.bias is not None, quant_type="nf4"
    )
    layer.load_state_dict(dense.state_dict())
    layer.support_avx512bf16_for_cpu = False  # Or it repacks its weights.
    return layer.to(device).requires_grad_(False)


def test_xgrammar_is_routed_until_unpatched(device):
    logits, mask, allowed = masked_logits(device)
    original = xgrammar.apply_token_bitmask_inplace

    def calls(**options):
        return operators_called(
            lambda: xgrammar.apply_token_bitmask_inplace(logits, mask, **options)
        )

    warpsafe.patch_xgrammar()
    warpsafe.patch_xgrammar()
    assert calls() == ["warpsafe::apply_token_bitmask_inplace"]
    assert torch.equal(logits.isfinite(), allowed)
    assert calls(backend="torch_native") == []
    warpsafe.unpatch_xgrammar()
    assert xgrammar.apply_token_bitmask_inplace is original
    assert xgrammar.matcher.apply_token_bitmask_inplace is original


def test_a_name_imported_earlier_is_routed_too(device, monkeypatch):
    server = types.ModuleType("server")
    server.matmul_4bit = server.renamed = original = bnb.matmul_4bit
    monkeypatch.setitem(sys.modules, "server", server)
    packed, state = quantised(device)
    x = torch.randn(1, 128, device=device)
    warpsafe.patch_bitsandbytes()
    assert operators_called(lambda: server.matmul_4bit(x, packed, state))
    assert server.renamed is server.matmul_4bit
    warpsafe.unpatch_bitsandbytes()
    assert server.matmul_4bit is original


def test_xgrammars_function_is_routed_wherever_it_is_held(device):
    from xgrammar import apply_token_bitmask_inplace as held

    logits, mask, _ = masked_logits(device)
    warpsafe.patch_xgrammar()
    assert operators_called(lambda: held(logits, mask))
    warpsafe.unpatch_xgrammar()
    assert not operators_called(lambda: held(logits, mask))


def test_gemv_is_routed(device):
    packed, state = quantised(device)
    x = torch.randn(1, 128, device=device)
    warpsafe.patch_bitsandbytes()
    assert operators_called(lambda: bnb.functional.gemv_4bit(x, packed.t(), state=state))
    assert_product(bnb.functional.gemv_4bit(x, packed.t(), state=state), x, packed, state)


def test_linear4bit_is_routed_but_for_many_rows_and_gradients(device):
    layer = linear_4bit(torch.nn.Linear(128, 24), device)
    x = torch.randn(warpsafe.MAX_ROWS + 1, 128, device=device)
    expected = layer(x)
    warpsafe.patch_bitsandbytes()
    assert operators_called(lambda: layer(x[:1])) == ["warpsafe::gemv_4bit"]
    torch.testing.assert_close(layer(x[:1]), expected[:1])
    assert not operators_called(lambda: layer(x))
    learned = x[:1].clone().requires_grad_()
    assert not operators_called(lambda: layer(learned).sum().backward())
    assert learned.grad.abs().sum() > 0
    warpsafe.unpatch_bitsandbytes()
    assert not operators_called(lambda: layer(x[:1]))


def test_a_patched_linear4bit_compiles_whole(device):
    layer = linear_4bit(torch.nn.Linear(128, 24), device)
    x = torch.randn(1, 128, device=device)
    expected = layer(x)
    warpsafe.patch_bitsandbytes()
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(x), expected)
    assert operators_called(lambda: compiled(x))
    # bitsandbytes' part, and another length.
    many = torch.randn(warpsafe.MAX_ROWS + 1, 128, device=device)
    torch.testing.assert_close(compiled(many), layer(many))


def test_weights_repacked_for_the_cpu_stay_with_bitsandbytes(device):
    if device != "cpu" or not bnb.functional.has_avx512bf16():
        pytest.skip("bitsandbytes repacks only for CPUs with AVX512-BF16")
    layer = linear_4bit(torch.nn.Linear(128, 64), device).eval()
    layer.support_avx512bf16_for_cpu = True
    x = torch.randn(1, 128, dtype=torch.bfloat16)
    expected = layer(x)
    warpsafe.patch_bitsandbytes()
    assert torch.equal(layer(x), expected)


def test_cpu_tensors_stay_with_the_peers_in_a_gpu_build(gpu):
    warpsafe.patch_xgrammar()
    warpsafe.patch_bitsandbytes()
    logits, mask, allowed = masked_logits("cpu")
    xgrammar.apply_token_bitmask_inplace(logits, mask)
    assert torch.equal(logits.isfinite(), allowed)
    packed, state = quantised("cpu")
    x = torch.randn(1, 128)
    with torch.compiler.set_stance("force_eager"):
        assert_product(bnb.matmul_4bit(x, packed, state), x, packed, state)


def test_a_transformers_model_keeps_its_logits(device):
    config = transformers.LlamaConfig(
        vocab_size=100, hidden_size=64, intermediate_size=128, num_hidden_layers=2,
        num_attention_heads=2, initializer_range=0.1,
    )  # fmt: skip
    model = transformers.LlamaForCausalLM(config).to(device).eval().requires_grad_(False)
    for name, module in list(model.model.named_modules()):
        if isinstance(module, torch.nn.Linear):
            model.model.set_submodule(name, linear_4bit(module, device))
    tokens = torch.randint(100, (1, 5), device=device)
    expected = model(tokens).logits
    warpsafe.patch_bitsandbytes()
    assert len(operators_called(lambda: model(tokens))) == 2 * 7
    torch.testing.assert_close(model(tokens).logits, expected, rtol=1e-4, atol=1e-4)
