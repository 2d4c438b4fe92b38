import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import warpsafe


def test_the_version_is_the_cmake_projects():
    project = (Path(__file__).parents[2] / "CMakeLists.txt").read_text()
    assert f"project(warpsafe VERSION {warpsafe.__version__} " in project


def test_an_unknown_simulator_is_refused():
    with pytest.raises(ValueError, match="architecture is 'sim16'"):
        warpsafe.select_simulator("sim16")


def test_a_build_for_the_other_vendor_is_refused(monkeypatch, tmp_path):
    backend = "CUDA" if torch.version.hip else "HIP"
    record = {"backend": backend, "targets": [{"name": "other"}]}
    (tmp_path / "warpsafe-targets.json").write_text(json.dumps(record))
    monkeypatch.setattr("importlib.resources.files", lambda package: tmp_path)
    spec = importlib.util.find_spec("warpsafe._library")
    with pytest.raises(ImportError, match=rf"built for {backend} \(other\), but PyTorch"):
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def test_a_build_for_another_rocm_is_refused(monkeypatch, tmp_path):
    record = {"backend": "HIP", "targets": [{"name": "gfx942"}]}
    (tmp_path / "warpsafe-targets.json").write_text(json.dumps(record))
    (tmp_path / "hip-major-version").write_text("7\n")
    monkeypatch.setattr("importlib.resources.files", lambda package: tmp_path)
    monkeypatch.setattr(torch.version, "hip", "6.4.43482")
    spec = importlib.util.find_spec("warpsafe._library")
    with pytest.raises(ImportError, match=r"built with ROCm 7, but PyTorch has HIP 6\.4"):
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


# PyTorch needs these names itself, so they are absent only while warpsafe is imported.
WITHOUT_A_NAME = """
import sys, torch, operands
owner, name = sys.argv[1].rsplit(".", 1)
saved = getattr(eval(owner), name)
delattr(eval(owner), name)
import warpsafe
setattr(eval(owner), name, saved)
packed, state = operands.quantised(warpsafe.DEVICE_TYPE)
x = torch.randn(1, 128, device=warpsafe.DEVICE_TYPE)
operands.assert_product(warpsafe.matmul_4bit(x, packed, state), x, packed, state)
"""


@pytest.mark.parametrize("name", ["torch._C._len_torch_dispatch_stack", "torch._C._dynamo.guards"])
def test_it_works_without_one_of_pytorchs_private_names(device, name):
    command = [sys.executable, "-c", WITHOUT_A_NAME, name]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
