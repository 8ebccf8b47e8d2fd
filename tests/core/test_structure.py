"""Transcripts, forms, and the work that a text's shape costs."""

import pytest
import sentencex
from hypothesis import example, given, settings
from hypothesis import strategies as st

from consum_core.text import sentences
from consum_core.text.layout import split_blocks
from consum_core.text.turns import turn_labels
from consum_gateway.limits import Size


def speakers(text):
    return [label["name"] for label in turn_labels(text, split_blocks(text)) if label]


@pytest.mark.parametrize(
    "form",
    [
        "Name: Orla Venn\nDiagnosis: Type I diabetes\nPlan: Insulin twice a day\nReview: In May",
        "Complaint: I feel dizzy.\nDiagnosis: Suspected type I diabetes.\nPlan: Start insulin.",
        "Trial: Phase I\nSite: Leeds\n\nTrial: Phase II\nSite: York\n\nTrial: Phase I\nSite: Hull",
        "Fault: A pump leaks.\nCause: A worn seal.\nFix: It was replaced.\n" * 3,
        "Name: Orla Venn\nDrug: Insulin\nDrug: Metformin\nPhone: 555\nKin: Tom\nPhone: 556",
        "Name:\nOrla Venn\n\nDiagnosis:\nType I diabetes",
    ],
)
def test_a_form_is_no_transcript(form):
    assert speakers(form) == []


@pytest.mark.parametrize(
    ("transcript", "names"),
    [
        ("Ann: I will send it.\nBo: Thanks.", "Ann Bo"),
        ("Ann: Is it late?\nBo: Yes", "Ann Bo"),
        ("Ann: lunch at 1\nBo: ok\nAnn: see you", "Ann Bo Ann"),
        ("[09:00] Ann: Morning\n[09:01] Bo: Morning", "Ann Bo"),
        ("[12/07, 14:02] Ann: no fish\n[12/07, 14:03] Bo: ok", "Ann Bo"),
        ("7/12/26, 2:02\u202fPM - Ann: no fish\n7/12/26, 2:03\u202fPM - Bo: ok", "Ann Bo"),
        ("Bo: Is it late?\nAnn: Well, I mean,\nBo: It is.", "Bo Ann Bo"),
        ("Ann: It leaks.\nBo: It does.\nAnn: Mend it.\nCy: Will do.", "Ann Bo Ann Cy"),
        ("Date: 3 March\nRoom: Hall I\nAnn: I am late.\nBo: Sure\nAnn: Sorry.", "Ann Bo Ann"),
        ("Ann:\nI will send it.\n\nBo:\nWhen?\n\nAnn:\nSoon.\n\nAnn:\nToday.", "Ann Bo Ann Ann"),
    ],
)
def test_a_conversation_has_speakers(transcript, names):
    assert speakers(transcript) == names.split()


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from([*'“”"(「!?. aA1渡。', "It is. ", "No. "]), min_size=1, max_size=4))
@example(["“It is. "])
@example(["渡し船。"])
def test_the_splitter_reads_any_shape_in_small_windows_and_few_times(pieces):
    text, read, split = "".join(pieces) * 6000, [], sentencex.get_sentence_boundaries

    def counted(language, window):
        read.append(window)
        return split(language, window)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sentencex, "get_sentence_boundaries", counted)
        found = sentences.split_sentences(text)
    assert "".join("".join(s.text for s in found).split()) == "".join(text.split())
    assert all(sum(map(window.count, '“”"(「!?.。')) <= 800 for window in read)
    assert sum(map(len, read)) <= 3 * len(text)


def test_a_windows_edge_ends_no_sentence():
    expected = [f'Dr. J. Osei said: "Pump No. {n} failed," and left.' for n in range(600)]
    assert [s.text for s in sentences.split_sentences(" ".join(expected))] == expected


@pytest.mark.parametrize("item", ["- Up\n", "1. Up 3.5%.\n", "Up. ", "- 7\r\n", "渡し船。"])
def test_the_work_limit_counts_short_claims(item):
    assert Size.of(item * 1000).claims == 1000
