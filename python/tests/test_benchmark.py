"""bench/kernels checks before it times, and judges by the right figures."""

import runpy
import sys
from pathlib import Path

import pytest
import torch

import warpsafe

BENCHMARK = Path(__file__).parents[2] / "bench" / "kernels"


@pytest.fixture
def bench(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(BENCHMARK)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bench", "--output", str(tmp_path), *arguments])
        code = runpy.run_path(str(BENCHMARK / "__main__.py"))["main"]()
        return code, (tmp_path / "results.md").read_text()

    return run


@pytest.fixture
def _rehearsal():
    if warpsafe.DEVICE_TYPE != "cpu":
        pytest.skip("on a GPU, run the benchmark itself")


@pytest.mark.usefixtures("_rehearsal")
def test_a_rehearsal_runs_every_suite(bench, tmp_path):
    code, text = bench()
    assert code == 0
    assert text.count("\n## ") == 11
    assert "Not timed" not in text
    assert (tmp_path / "results.png").read_bytes().startswith(b"\x89PNG")
    assert bench("--from-csv", str(tmp_path / "results.csv")) == (0, text)


@pytest.mark.usefixtures("_rehearsal")
@pytest.mark.parametrize(
    ("suite", "function", "wrong"),
    [
        ("bitmask", "apply_token_bitmask_inplace", lambda logits, mask: None),
        ("gemv", "matmul_4bit", lambda x, *_, **__: torch.full_like(x, torch.nan)),
        ("model", "_gemv.try_gemv_4bit", lambda x, B, state, *_: x.new_ones(1, 2, state.shape[0])),
    ],
)
def test_a_wrong_result_gets_no_time_and_fails_the_run(bench, monkeypatch, suite, function, wrong):
    monkeypatch.setattr(f"warpsafe.{function}", wrong)
    code, text = bench(suite)
    assert code == 1
    assert f"| {suite} | warpsafe | wrong result" in text
    assert "| met |" not in text


@pytest.mark.usefixtures("_rehearsal")
def test_a_missing_peer_is_named_and_leaves_its_targets_unjudged(bench, monkeypatch):
    monkeypatch.setitem(sys.modules, "xgrammar.kernels.apply_token_bitmask_inplace_cpu", None)
    code, text = bench("bitmask")
    assert code == 0
    assert "| bitmask | xgrammar cpu | import of" in text
    assert text.count("| not judged |") == 3


def test_targets_are_judged_against_the_faster_peer(bench, tmp_path):
    times = {"a, x": (1.0, 2.0, 9.0), "b, x": (1.0, 9.0, 0.9)}
    names = ("warpsafe", "xgrammar cuda", "xgrammar triton")
    lines = [
        f'bitmask,"{case}",{name},{time},,,card'
        for case, row in times.items()
        for name, time in zip(names, row, strict=True)
    ]
    head = "suite,case,contender,microseconds,error,problem,machine"
    (tmp_path / "in.csv").write_text("\n".join([head, *lines]))
    _, text = bench("--from-csv", str(tmp_path / "in.csv"))
    assert "geometric mean of 2 | must: at least 1.3 | 1.34 | met |" in text
    assert "worst of 2 | must: at least 0.95 | 0.90 (b, x) | **missed** |" in text
    assert "geometric mean of 2 | aim: at least 1.5 | 1.34 | **missed** |" in text


def test_a_row_count_is_held_to_the_next_listed_one(bench, tmp_path):
    times = [("rows", 16, 10), ("rows", 32, 20), ("rows", 64, 30), ("between", 17, 22)]
    lines = [f"{suite},8x8 M={rows} bf16,warpsafe,{time},,,card" for suite, rows, time in times]
    head = "suite,case,contender,microseconds,error,problem,machine"
    (tmp_path / "in.csv").write_text("\n".join([head, *lines]))
    _, text = bench("--from-csv", str(tmp_path / "in.csv"))
    assert "must: at most 1.05 | 1.10 (8x8 M=17 bf16) | **missed** |" in text
