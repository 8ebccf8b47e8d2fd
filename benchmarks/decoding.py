"""The decoding engine in float32 against transformers and CTranslate2, encoder included."""

import time

from benchmarks import common
from benchmarks.peers import EPSILON
from consum_core.settings import Settings
from consum_services.generator.bart.settings import BartSettings
from consum_services.runtime.decoding.beam import BeamSearch
from consum_services.runtime.decoding.engine import DecodingEngine
from consum_services.runtime.decoding.sampling import SamplingSearch, Truncation
from consum_services.runtime.models.loader import Runtime


class Ours:
    def __init__(self):
        self.runtime = Runtime(Settings(precision="float32")).configured(BartSettings)
        self.engine = self.runtime.model("bart_model", DecodingEngine)
        self.engine.tokenizer.enable_truncation(self.engine.max_source_tokens)

    def generate(self, article, beams=0, samples=0, epsilon=EPSILON):
        rules, truncation = self.engine.rules, Truncation(top_k=50, epsilon=epsilon)
        searches = [
            BeamSearch(rules, beams, 1, 1.0),
            SamplingSearch(rules, truncation, 0, range(samples)),
        ]
        self.engine.decode(
            self.engine.tokenizer.encode(article).ids, searches, rules, self.runtime.worker
        )
        return [tokens for search in searches for tokens in search.results]

    def seconds(self, articles, **options):
        start = time.perf_counter()
        for article in articles:
            self.generate(article, **options)
        return time.perf_counter() - start


def main():
    parser = common.argument_parser(__doc__, count=2)
    parser.add_argument("--peer", choices=["transformers", "ctranslate2"], required=True)
    arguments = parser.parse_args()
    articles = common.read_articles(arguments)
    common.print_hardware()
    ours = Ours()
    print("source tokens:", [len(ours.engine.tokenizer.encode(text)) for text in articles])
    ours.generate("Warm up.", beams=1)

    if arguments.peer == "transformers":
        pool = {"beams": 16, "samples": 64}
        peer = common.run_peer(name="transformers_bart", articles=articles, groups=16, **pool)
        name = f"transformers {peer['transformers']} (peak {peer['peak_gb']:.1f} GB)"
        seconds = ours.seconds(articles, **pool)
        common.print_ratio("16 beams + 64 samples", name, common.total_seconds(peer), seconds)
    else:
        folder = str(common.RESULTS / "ctranslate2-bart")
        for count in (8, 64):
            peer = common.run_peer(
                name="ctranslate2_bart", articles=articles, samples=count, folder=folder
            )
            # Top-k is the peer's own sampling. Epsilon sampling, ours, has more prefixes in common.
            for method, epsilon in (("epsilon", EPSILON), ("top-k", 0)):
                seconds = ours.seconds(articles, samples=count, epsilon=epsilon)
                work = f"{count} samples, ours by {method}"
                common.print_ratio(work, "CTranslate2", common.total_seconds(peer), seconds)
    print(f"our peak memory: {common.peak_gb():.2f} GB")


if __name__ == "__main__":
    main()
