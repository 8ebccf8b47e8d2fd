import pytest
from tests.file_samples import docx, run, zipped

from consum_core.files.converter import convert
from consum_core.files.prose import Run, inline

UP = '<w:vertAlign w:val="superscript"/>'


def text_of(content, format):
    return convert(content, format, 10**6).text


def field(stage, data=""):
    return f'<w:r><w:fldChar w:fldCharType="{stage}">{data}</w:fldChar></w:r>'


@pytest.mark.parametrize(
    ("before", "raised", "text"),
    [
        ("10", "−6", "10⁻⁶"),
        ("40 metres", "2", "40 metres²"),
        ("$19", "99", "$19⁹⁹"),
        ("3", "rd", "3rd"),
        ("2", "n", "2^n"),
        ("8,935", "2", "8,935"),
        ("in 2019", "4", "in 2019"),
        ("12%.", "3,4", "12%."),
        ("the residents", "12", "the residents"),
    ],
)
def test_nothing_raised_fuses_with_a_number(before, raised, text):
    assert inline([Run(before), Run(raised, "raised")]) == text


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (f"<w:del>{run('May')}</w:del><w:ins>{run('June')}</w:ins>", "June"),
        (f"<w:moveFrom>{run('May')}</w:moveFrom>{run('10')}{run('6', UP)}", "10⁶"),
        (run("Kept", '<w:strike w:val="0"/>') + run("Gone", '<w:color w:val="FFFFFF"/>'), "Kept"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>' + run(" Shut"), "☒ Shut"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 μg"),
        (run("10") + "<w:r><w:noBreakHyphen/></w:r>" + run("15"), "10-15"),
        (
            '<w:sdt><w:sdtPr><w:checkbox><w:checked w:val="1"/></w:checkbox></w:sdtPr></w:sdt>'
            f"{run('Due')}"
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{run('Enter a date')}</w:sdt>",
            "☒ Due",
        ),
        (
            field(
                "begin",
                '<w:ffData><w:ddList><w:result w:val="1"/><w:listEntry w:val="Pass"/>'
                '<w:listEntry w:val="Fail"/></w:ddList></w:ffData>',
            )
            + field("end"),
            "Fail",
        ),
        (field("begin") + run("IF") + field("separate") + run("Yes") + field("end"), "Yes"),
    ],
    ids=lambda value: value[-12:],
)
def test_a_word_paragraph_reads_as_it_prints(paragraph, text):
    assert text_of(docx(paragraph), "docx") == text


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"It is \strike not \strike0 due.", "It is due."),
        (r"{\fonttbl{\f1\fswiss\fcharset238 Arial CE;}}\f1 \'a3\'f3d\'9f", "Łódź"),
        (r"Paid{\super 1{\footnote\pard{\super 1} In May.}} late.", "Paid late.\n\nIn May."),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}"
            r"{\fldrslt}}Shut{\pict\bin2 }}}",
            "☒ Shut",
        ),
    ],
)
def test_rtf_as_word_writes_it(body, text):
    assert text_of(rf"{{\rtf1\ansi {body}}}".encode(), "rtf") == text


def test_slides_come_in_the_order_shown_with_their_notes():
    def shape(role, *runs):
        mark = f'<nvSpPr><nvPr><ph type="{role}"/></nvPr></nvSpPr>'
        return f"<sp>{mark}<txBody><p>{''.join(runs)}</p></txBody></sp>"

    def said(text, properties=""):
        return f"<r><rPr {properties}/><t>{text}</t></r>"

    def slide(*shapes, show=1):
        return f'<sld show="{show}"><cSld><spTree>{"".join(shapes)}</spTree></cSld></sld>'

    def links(kind, *targets):
        each = (f'<R Id="{n}" Type="a/{kind}" Target="{to}"/>' for n, to in enumerate(targets))
        return f"<Relationships>{''.join(each)}</Relationships>"

    order = "".join(f'<sldId id="9" r:id="{number}"/>' for number in (2, 1, 0))
    price = shape("body", said("£9 ", 'strike="sngStrike"'), said("£4 a day"))
    deck = {
        "presentation.xml": f'<p xmlns:r="a/relationships"><sldIdLst>{order}</sldIdLst></p>',
        "_rels/presentation.xml.rels": links("slide", "a.xml", "b.xml", "c.xml"),
        "a.xml": slide(shape("body", said("Thanks")), shape("sldNum", said("3"))),
        "b.xml": slide(shape("body", said("Old plan")), show=0),
        "c.xml": slide(price, shape("title", said("Fares"))),
        "_rels/c.xml.rels": links("notesSlide", "notes.xml"),
        "notes.xml": slide(shape("body", said("From May."))),
    }
    extracted = convert(zipped({f"ppt/{name}": xml for name, xml in deck.items()}), "pptx", 999)
    assert extracted.text == "## Fares\n\n£4 a day\n\nFrom May.\n\nThanks"
    assert "Hidden slides were left out." in extracted.warnings
