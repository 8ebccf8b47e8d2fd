"""The time that `support` takes for three sentences, on short and long documents."""

from statistics import median

import consum
from benchmarks import common


def main():
    arguments = common.argument_parser(__doc__, count=10).parse_args()
    rows = common.read_rows(arguments.articles, arguments.skip)
    filler = "\n\n".join(row["article"] for row in rows[-300:])
    common.print_hardware()
    with consum.Client(no_store=True) as client:

        def seconds(document, row):
            summary = " ".join(row["highlights"].splitlines()[:3])
            return common.timed(lambda: client.score([summary], document=document))[1]

        def padded(article):
            half = 9 * len(article) // 2
            return f"{filler[:half]}\n\n{article}\n\n{filler[-half:]}"

        seconds(filler[:4000], rows[-1])
        rows = rows[: arguments.count]
        print(f"median words: {median(len(row['article'].split()) for row in rows):.0f}")
        for name, change in (("alone", str), ("ten times as long", padded)):
            times = [seconds(change(row["article"]), row) for row in rows]
            print(f"{name}: median {median(times):.2f} s, slowest {max(times):.2f} s")
        longest = filler[:1_000_000]
        print(f"{len(longest):,} characters: {seconds(longest, rows[0]):.2f} s")


if __name__ == "__main__":
    main()
