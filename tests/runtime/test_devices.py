"""The choice of a device and a profile, with torch's view of the GPUs made up."""

from types import SimpleNamespace

import pytest
import torch

from consum_core.settings import Settings
from consum_core.wire.errors import Unavailable
from consum_services.runtime.models import devices
from consum_services.runtime.models.loader import Runtime, settings_for_this_machine

CARDS = {"H100": (9, 0, 85), "V100": (7, 0, 34), "RTX 3070": (8, 6, 8.3), "T400": (7, 5, 2.1)}


@pytest.fixture
def install(monkeypatch):
    def run(*names, has_driver=True):
        def properties(index):
            major, minor, gb = CARDS[names[index]]
            return SimpleNamespace(
                name=names[index], major=major, minor=minor, total_memory=gb * 1e9
            )

        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(names))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: has_driver and bool(names))
        monkeypatch.setattr(torch.cuda, "get_device_properties", properties)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90", "sm_100"])
        devices.first_fit_card.cache_clear()

    yield run
    devices.first_fit_card.cache_clear()
    torch.backends.cuda.enable_cudnn_sdp(True)


@pytest.mark.parametrize(
    ("names", "has_driver", "device", "profile", "says"),
    [
        ([], True, "cpu", "quick", ""),
        (["H100"], True, "cuda:0", "full", ""),
        (["H100"], False, "cpu", "quick", "driver 580"),
        (["V100"], True, "cpu", "quick", "capability 7.0, and this build of torch needs 7.5"),
        (["T400", "H100"], True, "cuda:1", "full", "the T400 has 2.1 GB"),
        (["RTX 3070"], True, "cuda:0", "quick", "`full` needs more than 8 GB"),
    ],
)
def test_the_choice_works_and_says_why(install, caplog, names, has_driver, device, profile, says):
    install(*names, has_driver=has_driver)
    runtime = Runtime(settings_for_this_machine())
    assert (str(runtime.device), runtime.settings.profile) == (device, profile)
    assert says in caplog.text and len(caplog.records) == bool(says)
    assert torch.backends.cuda.cudnn_sdp_enabled() == (device == "cpu")


@pytest.mark.parametrize(("device", "says"), [("cuda", "V100 has"), ("cuda:1", "no GPU 1")])
def test_a_set_device_that_cannot_work_is_an_error(install, tiny_settings, device, says):
    install("V100")
    with pytest.raises(Unavailable, match=f"CONSUM_DEVICE is {device}, but .*{says}"):
        Runtime(settings_for_this_machine(**tiny_settings, device=device)).nli("nli_model")


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "Free the GPU's memory"),
        (torch.AcceleratorError("CUDA error: no kernel image is available"), "its driver"),
        (RuntimeError("size mismatch"), "another hub name"),
    ],
)
def test_a_failed_load_gets_the_advice_that_fits(tiny_settings, error, advice):
    def load(_):
        raise error

    with pytest.raises(Unavailable, match=advice):
        Runtime(Settings(**tiny_settings)).model("nli_model", load)
