"""On a machine with the real weights: writes all that the timed runs need into one folder."""

import shutil

from benchmarks.gpu.cases import MODELS, WORKS, write_cases
from benchmarks.gpu.server import NO_STORE, served, take_recorded
from consum_core.settings import Settings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.models.loader import Runtime

# Nothing hangs on the exact metrics' scores, and a CPU would take many minutes over them.
_WITHOUT_EXACT_METRICS = {"consistency": "support", "utility": "rouge1"}


def prepare(articles, folder, published_pool=(16, 64), **settings):
    runtime = Runtime(Settings(profile="full", **settings)).configured(BartSettings)
    for model in MODELS:
        (folder / model).mkdir(parents=True, exist_ok=True)
        for file in runtime.download(model).iterdir():
            if file.suffix in (".json", ".txt", ".model"):
                shutil.copyfile(file, folder / model / file.name)

    bodies = [{"document": article} for article in articles]
    sizes = dict(zip(("num_candidates", "num_references"), published_pool, strict=True))
    sized = [body | sizes for body in bodies]
    _record("published", sized, folder, settings, _WITHOUT_EXACT_METRICS)
    full = _record("full", bodies, folder, settings, {})
    bodies = [case.body | {"summaries": case.pool.candidates[:1]} for case in full]
    _record("score", bodies, folder, settings, {})


def _record(work, bodies, folder, settings, cheaper):
    path, _, options = WORKS[work]
    cases = []
    with served("record", folder, work, **settings) as server:
        take_recorded(folder)  # The warm-up's.
        server.http.timeout = None
        for body in bodies:
            server.post(path, NO_STORE, **body | options | cheaper).raise_for_status()
            cases.append(take_recorded(folder).model_copy(update={"body": body | options}))
            print(f"{work}: recorded {len(cases)} of {len(bodies)}", flush=True)
    write_cases(folder, work, cases)
    return cases
