"""How often `support` catches one change to a sentence copied from its article."""

import random
import re
from collections import defaultdict

from benchmarks.common import argument_parser, read_articles
from benchmarks.support_common import StoredJudge, add_model_options
from consum_core.text.claims import extract_claims
from consum_services.consistency.support.assessment import assess
from consum_services.consistency.support.retrieval import SourceIndex
from consum_services.consistency.support.weights import WEIGHTS, weights_for

NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+ [A-Z][a-z]+(?= [a-z]|[,.])")
NUMBER = re.compile(r"(?<= )\d+(?= )")


def replace_from_article(pattern, sentence, article, rng):
    """Swaps in another value of the same article, so that no word is new."""
    found = pattern.search(sentence)
    others = [o for o in pattern.findall(article) if not any(w in sentence for w in o.split())]
    if found and others:
        return sentence[: found.start()] + rng.choice(others) + sentence[found.end() :]
    return None


def flip_negation(sentence):
    if re.search(r"\b(?:is|are|was|were|has|have|will) not ", sentence):
        return re.sub(r"\b(is|are|was|were|has|have|will) not ", r"\1 ", sentence, count=1)
    if re.search(r"\b(?:no|not|never)\b|n't", sentence):
        return None
    return re.sub(r"\b(is|are|was|were|will) ", r"\1 not ", sentence, count=1)


def swap_names(sentence):
    names = list(NAME.finditer(sentence))
    if len(names) < 2:
        return None
    first, second = names[:2]
    between = sentence[first.end() : second.start()]
    if len(between.split()) < 2 or re.search(r"\b(?:and|or)\b", between):
        return None
    return sentence[: first.start()] + second[0] + between + first[0] + sentence[second.end() :]


def edits(article, rng):
    """One sentence of each kind, where the article allows it."""
    sentences = [c.text for c in extract_claims(article) if 8 <= len(c.text.split()) <= 40]
    rng.shuffle(sentences)
    kinds = {
        "number": lambda sentence: replace_from_article(NUMBER, sentence, article, rng),
        "name": lambda sentence: replace_from_article(NAME, sentence, article, rng),
        "negation": flip_negation,
        "roles": swap_names,
    }
    for kind, edit in kinds.items():
        changed = (new for old in sentences if (new := edit(old)) and new != old)
        if sentence := next(changed, None):
            yield kind, sentence
    if sentences:
        yield "unchanged", sentences[0]


def main():
    parser = argument_parser(__doc__, count=30)
    add_model_options(parser)
    parser.add_argument("--show", action="store_true", help="print the wrong verdicts")
    arguments = parser.parse_args()
    judge = StoredJudge(arguments)
    weights = WEIGHTS[weights_for(judge.settings.nli_model)]
    flagged = defaultdict(list)
    for article in read_articles(arguments):
        index = SourceIndex(article)
        for kind, sentence in edits(article, random.Random(article)):
            [[parts]] = assess([[sentence]], index, judge)
            fails = min(map(weights.probability, parts)) < judge.config.support_threshold
            flagged[kind].append(fails)
            if arguments.show and fails == (kind == "unchanged"):
                print(f"{kind}: {sentence}\n  {index.text(parts[0].finding.evidence[:1])}")
    for kind, flags in flagged.items():
        print(f"{kind}: {sum(flags)} of {len(flags)} flagged")


if __name__ == "__main__":
    main()
