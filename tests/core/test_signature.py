from consum_core.wire.api import MetricResult
from consum_core.wire.signature import Signature, signature

SELECTION = signature("consum", version=1, candidates="own", references=64)
MENLI = signature("menli", version=2, published=True, nli="my:folder@1234")
ADAPTIVE = signature("adaptive", version=1)


def test_it_travels_as_text_and_comes_back_with_its_fields():
    sent = MetricResult(score=0, signature=MENLI).model_dump_json()
    assert '"menli|v:2|nli:my:folder@1234|published:yes"' in sent
    back = MetricResult.model_validate_json(sent).signature
    assert (back.name, back.fields["nli"], back.is_published) == ("menli", "my:folder@1234", True)
    assert back.without("nli") == "menli|v:2|published:yes"


def test_a_whole_has_each_part_once_and_is_published_only_if_all_are():
    whole = Signature.of_parts([SELECTION, "", MENLI, MENLI])
    assert whole.parts == [SELECTION, MENLI]
    assert not whole.is_published and not Signature().is_published


def test_an_estimate_is_comparable_only_where_the_row_brought_its_texts():
    own = Signature.of_parts([SELECTION, MENLI, ADAPTIVE])
    assert (own.own_texts, own.comparable().parts) == (["candidates"], [SELECTION, MENLI])
    generated = Signature.of_parts([SELECTION.without("candidates"), MENLI, ADAPTIVE])
    assert generated.comparable() == generated
