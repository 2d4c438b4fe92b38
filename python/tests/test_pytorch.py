"""The operators under PyTorch's compilers, tracers, streams and graphs."""

import pytest
import torch
from operands import assert_product, masked_logits, operator_arguments, quantised
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils._python_dispatch import TorchDispatchMode

import warpsafe

ops = torch.ops.warpsafe


class Step:
    """One step of constrained decoding, through both kernels."""

    def __init__(self, device):
        self.packed, self.state = quantised(device, 96, 128)
        _, self.mask, self.allowed = masked_logits(device, 4, 96)
        self.x = torch.randn(4, 128, device=device)

    def __call__(self, x):
        logits = warpsafe.matmul_4bit(x, self.packed, self.state)
        warpsafe.apply_token_bitmask_inplace(logits, self.mask[: x.shape[0]])
        return logits

    def check(self, found, x):
        allowed = self.allowed[: len(x)]
        assert torch.equal(found.isfinite(), allowed)
        unmasked = warpsafe.matmul_4bit(x, self.packed, self.state)
        assert_product(found.where(allowed, unmasked), x, self.packed, self.state)


def test_opcheck(device):
    logits, mask, _ = masked_logits(device)
    rows = torch.tensor([2, 0, 1], dtype=torch.int32, device=device)
    x = torch.randn(2, 3, 128, device=device)
    for operator, arguments in [
        (ops.logits_bitmask, (logits, mask, rows)),
        (ops.apply_token_bitmask_inplace, (logits, mask, 200, rows)),
        (ops.gemv_4bit, tuple(operator_arguments(x, *quantised(device)).values())),
    ]:
        assert set(torch.library.opcheck(operator.default, arguments).values()) == {"SUCCESS"}


@pytest.mark.parametrize("dynamic", [False, True])
def test_compiles_whole(device, dynamic):
    torch.compiler.reset()
    step = Step(device)
    backend = "aot_eager" if device == "cpu" else "inductor"
    compiled = torch.compile(step.__call__, fullgraph=True, dynamic=dynamic, backend=backend)
    for x in (step.x, step.x[:2] + 1):
        step.check(compiled(x), x)


def test_the_row_limit_compiles_for_a_symbolic_width(device):
    def first_rows(x):
        return x[: warpsafe.max_rows(x, blocksize=32)] + 1

    torch.compiler.reset()
    compiled = torch.compile(first_rows, fullgraph=True, dynamic=True, backend="eager")
    for width in (256, 80):
        x = torch.zeros(2000, width, dtype=torch.float16, device=device)
        assert torch.equal(compiled(x), first_rows(x))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "trace",
    [
        lambda function, x: make_fx(function)(x),
        lambda function, x: make_fx(function, pre_dispatch=True)(x),
        pytest.param(
            lambda function, x: torch.jit.trace(function, x),
            marks=pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="no TorchScript"),
        ),
    ],
)
def test_tracers_record_the_product(device, trace):
    packed, state = quantised(device)
    x, other = torch.randn(2, 1, 128, device=device)
    traced = trace(lambda x: warpsafe.matmul_4bit(x, packed, state), x)
    assert_product(traced(other), other, packed, state)


def test_a_dispatch_mode_sees_both_operators(device):
    step, seen = Step(device), []

    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            seen.append(function)
            return function(*args, **kwargs)

    with Recorder():
        step(step.x)
    assert {ops.gemv_4bit.default, ops.apply_token_bitmask_inplace.default} <= set(seen)


@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap_and_inference_mode(device):
    step = Step(device)
    found = torch.vmap(lambda x: warpsafe.matmul_4bit(x, step.packed, step.state))(step.x)
    assert_product(found, step.x, step.packed, step.state)
    with torch.inference_mode():
        step.check(step(step.x), step.x)


def test_work_is_queued_on_the_current_stream(gpu):
    step = Step(gpu)
    x = torch.zeros_like(step.x)
    step(x)  # Loading a kernel would wait for the stream.
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        step(x)
        torch.cuda._sleep(100_000_000)
        x.copy_(step.x)
        step.check(step(x), step.x)


def test_a_graph_replays_on_new_inputs(gpu):
    step, graph = Step(gpu), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = step(step.x)
    for _ in range(2):
        step.x.normal_()
        graph.replay()
        step.check(found, step.x)


def test_tensors_on_another_gpu(gpu):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    step = Step("cuda:1")
    step.check(step(step.x), step.x)
    assert torch.cuda.current_device() == 0


def test_a_cpu_tensor_is_named_in_a_gpu_build(gpu):
    step = Step(gpu)
    with pytest.raises(RuntimeError, match="A is on cpu; expected a GPU"):
        step(step.x.cpu())
    with pytest.raises(RuntimeError, match="B is on cpu; expected cuda:0, the device of A"):
        warpsafe.matmul_4bit(step.x, step.packed.cpu(), step.state)
