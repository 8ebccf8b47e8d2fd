"""A server whose device is slow to try, or fails for good. The CPU stands in for it."""

import sys

from tests.samples import NOTICE, TRUE_SUMMARY
from tests.servers import serve

PROGRAM = """
import sys, time, torch
from consum.cli import main
from consum_services.runtime.models.devices import lasting_fault
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.shell import app
from consum_services.utility.rouge import Rouge

def synchronize(_):
    if is_broken:
        raise torch.AcceleratorError("CUDA error: an illegal memory access was encountered")

def score(self, task):
    global is_broken
    is_broken = task.summaries == ["Lasting."]
    raise torch.AcceleratorError("CUDA error")

def describe(self, plain=Rouge.describe):
    time.sleep(0.3)
    return plain(self)

torch.cuda.synchronize = synchronize
Runtime.device_fault = lambda self: lasting_fault(self.device)
Rouge.score, Rouge.describe, app._DESCRIBE_S = score, describe, 0.05
sys.exit(main())
"""


def test_a_lasting_fault_ends_the_process_and_a_passing_one_does_not(tiny_settings):
    with serve(program=[sys.executable, "-c", PROGRAM], **tiny_settings) as server:

        def score(summary):
            return server.post("/score", summaries=[summary], references=["A."], metrics=["rouge1"])

        assert score("Passing.").status_code == 500
        assert server.metric("consum_requests_total", status="202") > 0
        assert server.post("/score", summaries=[TRUE_SUMMARY], document=NOTICE).is_success
        failed = score("Lasting.")
        assert (failed.status_code, "GPU has failed" in failed.text) == (503, True)
        assert server.process.wait(60) == 1
        assert "illegal memory access" in server.log.read_text()
