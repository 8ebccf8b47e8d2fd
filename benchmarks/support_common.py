"""What the benchmarks of `support` share: labelled rows, and NLI answers kept on disk."""

import hashlib
import json
import sqlite3
from pathlib import Path

from benchmarks.common import RESULTS
from consum_core.settings import Settings
from consum_services.consistency.support.metric import MAX_TOKENS
from consum_services.consistency.support.settings import SupportSettings
from consum_services.runtime.models.loader import Runtime
from consum_services.runtime.nli.engine import Judgement


def add_model_options(parser):
    parser.add_argument("--profile", choices=["quick", "full"], default="quick")
    parser.add_argument("--precision", choices=["float32", "bfloat16"], default="bfloat16")
    parser.add_argument("--store", type=Path, default=RESULTS / "nli.db", help="NLI answers")


class StoredJudge:
    """Asks the model only about pairs that it has not seen, so a stopped run resumes."""

    def __init__(self, arguments, precision=None):
        self.settings = Settings(
            profile=arguments.profile, precision=precision or arguments.precision
        )
        self.runtime = Runtime(self.settings).configured(SupportSettings)
        self.config = self.runtime.config
        self.asked = []
        arguments.store.parent.mkdir(exist_ok=True)
        self._store = sqlite3.connect(arguments.store, timeout=60)
        self._store.execute("CREATE TABLE IF NOT EXISTS j (k TEXT PRIMARY KEY, e, n, c)")

    def __call__(self, pairs):
        self.asked += dict.fromkeys(pairs)
        if new := [pair for pair in pairs if self._read(pair) is None]:
            answers = self.runtime.nli("nli_model").judge(new, MAX_TOKENS)
            rows = [(self._key(p), *answer[:3]) for p, answer in zip(new, answers, strict=True)]
            with self._store:
                self._store.executemany("INSERT OR REPLACE INTO j VALUES (?, ?, ?, ?)", rows)
        return [Judgement(*self._read(pair), truncated=False) for pair in pairs]

    def _read(self, pair):
        query = "SELECT e, n, c FROM j WHERE k = ?"
        return self._store.execute(query, [self._key(pair)]).fetchone()

    def _key(self, pair):
        named = [self.settings.nli_model, self.settings.precision, *pair]
        return hashlib.sha256(json.dumps(named).encode()).hexdigest()[:32]
