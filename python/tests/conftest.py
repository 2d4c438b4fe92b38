"""The same tests run on a GPU build's device and on each of a simulator build's widths."""

import os

import pytest
import torch

import warpsafe

# On some CPUs, importing bitsandbytes would download a kernel.
os.environ["HF_HUB_OFFLINE"] = "1"

SIMULATED = warpsafe.DEVICE_TYPE == "cpu"


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


@pytest.fixture
def device():
    if not SIMULATED and not torch.cuda.is_available():
        pytest.skip("this build needs a GPU")
    return warpsafe.DEVICE_TYPE


@pytest.fixture(params=warpsafe.ARCHITECTURES if SIMULATED else ["gpu"])
def each_device(request, device):
    if SIMULATED:
        warpsafe.select_simulator(request.param)
    return device


@pytest.fixture
def gpu(device):
    if SIMULATED:
        pytest.skip("needs a build for a GPU")
    return device
