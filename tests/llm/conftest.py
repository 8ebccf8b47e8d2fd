import pytest
from tests.llm_servers import scripted_llm
from tests.samples import NOTICE

from consum_core.settings import Settings
from consum_core.wire.internal import GenerateTask
from consum_services.generator.llm.generator import LlmGenerator
from consum_services.runtime.models.loader import Runtime


@pytest.fixture
def llm():
    with scripted_llm() as server:
        yield server


@pytest.fixture
def generate(llm):
    """Runs the `llm` generator. Each option is a field of the task, or else a setting."""
    generators = {}

    def run(**options):
        task = {"generator": "llm", "document": NOTICE, "num_candidates": 1, "num_references": 0}
        task |= {
            name: options.pop(name) for name in [*options] if name in GenerateTask.model_fields
        }
        if (key := str(options)) not in generators:  # It remembers what its server refused.
            runtime = Runtime(Settings(**{"llm_url": llm.url} | options))
            generators[key] = LlmGenerator("llm", runtime)
        return generators[key].generate(GenerateTask(**task))

    return run
