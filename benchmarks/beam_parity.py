"""Whether diverse beam search gives the tokens of transformers 4.56.2, in float32."""

from benchmarks import common
from benchmarks.decoding import Ours

BEAMS = 16


def main():
    articles = common.read_articles(common.argument_parser(__doc__, count=10).parse_args())
    job = {"name": "transformers_bart", "beams": BEAMS, "groups": BEAMS, "articles": articles}
    peer = common.stored(job, lambda: common.run_peer(**job))
    ours = Ours()
    end = ours.engine.rules.eos_token_id
    for index, (article, run) in enumerate(zip(articles, peer["runs"], strict=True)):
        expected = [tuple(row[: row.index(end, 1) + 1]) for row in run["output"]]
        found = ours.generate(article, beams=BEAMS)
        differing = [rank for rank in range(BEAMS) if found[rank] != expected[rank]]
        outcome = f"ranks {differing} differ" if differing else "the same tokens, in the same order"
        print(
            f"article {index}, against transformers {peer['transformers']}: {outcome}", flush=True
        )


if __name__ == "__main__":
    main()
