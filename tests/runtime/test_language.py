import pytest
from tests.samples import ARTICLE

from consum_core.wire.errors import InvalidRequest
from consum_services.runtime.shell.language import check_language

GERMAN = "Der Stadtrat hat am Montag beschlossen, die alte Brücke für Lastwagen zu schließen. "


@pytest.mark.parametrize(
    ("document", "language"),
    [
        (GERMAN, "de"),
        ("A title in English\n\n" + GERMAN * 100, "de"),
        ("市议会周一决定关闭这座桥，因为工程师发现了裂缝。", "zh"),
        ("Мост закрыт с понедельника из-за трещин в опорах.", "ru"),
        ("El ayuntamiento decidió cerrar el puente el lunes.", "es"),
    ],
    ids=range(5),
)
def test_a_foreign_document_is_refused(document, language):
    with pytest.raises(InvalidRequest, match=f"^document: .*'{language}'"):
        check_language(document, ["en"])


@pytest.mark.parametrize(
    ("document", "languages"),
    [
        (ARTICLE.upper(), ["en"]),
        (GERMAN * 6 + ARTICLE, ["en"]),
        ("Q1 12.5 Q2 13.4 Q3 14.1 EUR\n" * 40, ["en"]),
        ("Pt c/o SOB, hx CHF, rx furosemide 40mg po bid, f/u 2wk.", ["en"]),
        ("Gwenllian ap Rhys has been elected mayor of Llanfair Caereinion.", ["en"]),
        (GERMAN, ["en", "de"]),
        (GERMAN, ["any"]),
        ("Mayor Lê Thị Hương met Đặng Văn Phước in Đà Nẵng.", ["en"]),
    ],
    ids=range(8),
)
def test_any_other_document_passes(document, languages):
    assert check_language(document, languages) is None
