"""The checker against the same model in ONNX Runtime, in float32 and in 8 bits.

Each judges three sentences against a passage. The peer reads the passage again for each sentence,
so tokens a second count what each side really reads, and seconds compare the same job.
"""

import consum
from benchmarks import common
from consum_core.settings import checkpoints
from consum_services.runtime.models.checkpoint import Checkpoint

ROUNDS = 2
PASSAGE_WORDS = 200


def main():
    arguments = common.argument_parser(__doc__, count=6).parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip, arguments.count)
    work = [
        (" ".join(row["article"].split()[:PASSAGE_WORDS]), row["highlights"].splitlines()[:3])
        for row in rows
    ]
    pairs = [(passage, claim) for passage, claims in work for claim in claims]
    common.print_hardware()
    with consum.Client(no_store=True) as client:

        def judge():
            return [client.score(claims, document=passage) for passage, claims in work]

        print(judge()[0].results[0]["support"].signature)
        ours_s = min(common.timed(judge)[1] for _ in range(ROUNDS))
    encode = Checkpoint(checkpoints.NLI_LARGE).tokenizer().encode
    ours = sum(len(encode(text)) for passage, claims in work for text in (passage, *claims))
    theirs = sum(len(encode(*pair)) for pair in pairs)
    common.RESULTS.mkdir(exist_ok=True)
    job = {"name": "nli", "model_name": checkpoints.NLI_LARGE, "pairs": pairs}
    job |= {"onnx_file": str(common.RESULTS / "deberta-large.onnx"), "batch_sizes": [1, 3]}
    for name, int8 in (("float32", False), ("int8", True)):
        peer_s = min(run["seconds"] for run in common.run_peer(**job, int8=int8)["runs"])
        rates = f"tokens/s {theirs / peer_s:.0f} against our {ours / ours_s:.0f}"
        common.print_ratio(rates, f"ONNX Runtime in {name}", peer_s, ours_s)


if __name__ == "__main__":
    main()
