import importlib
import json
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
