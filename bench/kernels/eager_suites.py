"""What Python callers see: single calls, and a whole model before and after the patch."""

from collections.abc import Callable, Iterator
from functools import partial

import bitsandbytes as bnb
import torch
from torch import Tensor

import timing
import warpsafe
from gemv_suites import Case, Problem
from results import BITSANDBYTES, OURS, Result
from timing import DEVICE, REHEARSAL, Contender, measure

NEW_TOKENS = 2 if REHEARSAL else 24
PROMPT_TOKENS = 2 if REHEARSAL else 8


def before_and_after(
    suite: str,
    case: str,
    contender: Callable[[str], Contender],
    timer: Callable[[Contender], float],
) -> Iterator[Result]:
    yield from measure(suite, case, [contender(BITSANDBYTES)], timer)
    warpsafe.patch_bitsandbytes()
    try:
        yield from measure(suite, case, [contender(OURS)], timer)
    finally:
        warpsafe.unpatch_bitsandbytes()


def linear_4bit(packed: Tensor, state: bnb.functional.QuantState) -> torch.nn.Module:
    outputs, inputs = state.shape
    layer = bnb.nn.Linear4bit(inputs, outputs, bias=False, compute_dtype=state.dtype, device="meta")
    layer.weight = bnb.nn.Params4bit(packed, quant_state=state, bnb_quantized=True)
    layer.support_avx512bf16_for_cpu = False  # It would repack the weights in a rehearsal.
    return layer  # type: ignore[no-any-return]


def calls(case: Case) -> Iterator[Result]:
    problem = Problem(case)
    packed, state = problem.packed, problem.state

    def contender(name: str, call: Callable[[Tensor], Tensor]) -> Contender:
        return Contender(name, call, [problem.x], problem.expected, problem.tolerance)

    matmul = [
        contender(BITSANDBYTES, lambda x: bnb.matmul_4bit(x, packed, state)),
        contender(OURS, lambda x: warpsafe.matmul_4bit(x, packed, state)),
    ]
    gemv = [
        contender(BITSANDBYTES, lambda x: bnb.functional.gemv_4bit(x, packed, state=state)),
        contender(OURS, lambda x: warpsafe.gemv_4bit(x, packed, state=state)),
    ]
    yield from measure("eager", f"matmul_4bit {case}", matmul, timing.eager)
    yield from measure("eager", f"gemv_4bit {case}", gemv[REHEARSAL:], timing.eager)
    layer = partial(contender, call=linear_4bit(packed, state))
    yield from before_and_after("eager", f"Linear4bit {case}", layer, timing.eager)


def eager() -> Iterator[Result]:
    yield from calls(Case())
    yield from calls(Case(nested=False))


def quantised_llama() -> torch.nn.Module:
    """Llama 3 8B's shape with random weights, in nested NF4 but for the output layer."""
    from transformers import AutoModelForCausalLM, LlamaConfig

    shrink = 32 if REHEARSAL else 1
    config = LlamaConfig(
        vocab_size=128256 // shrink,
        hidden_size=4096 // shrink,
        intermediate_size=14336 // shrink,
        num_hidden_layers=32 // shrink,
        num_attention_heads=32,
        num_key_value_heads=8,
    )
    torch.manual_seed(0)
    with torch.device(DEVICE):
        llama = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16)
    for name, module in list(llama.model.named_modules()):
        if isinstance(module, torch.nn.Linear):
            weights = bnb.functional.quantize_4bit(
                module.weight.data, compress_statistics=True, quant_type="nf4"
            )
            llama.model.set_submodule(name, linear_4bit(*weights))
    compute_in(torch.bfloat16, llama)
    return llama.eval().requires_grad_(False)  # type: ignore[no-any-return]


def compute_in(dtype: torch.dtype, llama: torch.nn.Module) -> None:
    llama.to(dtype)  # The packed weights are integers, and stay so.
    for layer in llama.modules():
        if isinstance(layer, bnb.nn.Linear4bit):
            layer.compute_dtype = dtype


def model() -> Iterator[Result]:
    """The times are for one token. The error is the logits', against bitsandbytes in fp32."""
    llama = quantised_llama()
    prompt = torch.randint(1000, (1, PROMPT_TOKENS), device=DEVICE)

    def logits(tokens: Tensor) -> Tensor:
        # Transformers' own choice of mask may wait for the device, which a graph cannot do.
        mask = torch.ones_like(tokens, dtype=torch.bool).expand(tokens.shape[1], -1).tril()
        result: Tensor = llama(tokens, attention_mask=mask[None, None], use_cache=False).logits
        return result

    def generate() -> Tensor:
        return llama.generate(  # type: ignore[no-any-return, operator]
            prompt,
            attention_mask=torch.ones_like(prompt),
            min_new_tokens=NEW_TOKENS,
            max_new_tokens=NEW_TOKENS,
            do_sample=False,
            pad_token_id=0,
        )

    def generating(contender: Contender) -> float:
        return timing.eager(Contender(contender.name, generate, []), 1, repeats=3) / NEW_TOKENS

    def comparison(tokens: Tensor) -> Callable[[str], Contender]:
        compute_in(torch.float32, llama)
        expected = logits(tokens)
        compute_in(torch.bfloat16, llama)
        # 32 random layers amplify bf16's rounding. A wrong product gives an error near 1.
        return partial(Contender, call=logits, inputs=[tokens], expected=expected, tolerance=0.25)

    yield from before_and_after("model", "generate", comparison(prompt), generating)
    if not REHEARSAL:
        yield from before_and_after(
            "model",
            "one token, no cache, in a graph",
            comparison(prompt[:, :1]),
            lambda contender: timing.replayed(contender, [contender.inputs]),
        )
