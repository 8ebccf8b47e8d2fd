import pytest
from tests.samples import NOTICE

from consum_core.files import extract
from consum_core.files.converter import convert

# trafilatura imports urllib3's proxy support, which is never used.
pytestmark = pytest.mark.filterwarnings("ignore:SOCKS support")

STORY = [
    NOTICE,
    "The repair will cost £1.2 million, and the county has agreed to pay for about half of it.",
    "Islanders were told at a public meeting on Tuesday that the work would last until September.",
    "A spokesman for the operator said that season tickets would be accepted on the bus as well.",
]
BODY = "".join(f"<p>{text}</p>" for text in STORY)
RUMOUR = "<p>The mayor gave the contract to his brother, and everybody in the town knows it.</p>"
BLURB = "<p>A walrus has been seen asleep on the lifeboat slipway for the third day running.</p>"
TEASERS = f'<div class="x1"><h3><a href="/walrus">Walrus returns</a></h3>{BLURB}</div>' * 12


def text_of(page):
    return convert(page.encode(), "html", 10**6).text


def test_html_keeps_its_words_and_structure_and_loses_the_rest():
    page = """<title>Tab</title><style>p {}</style><script>let a = "<p>code"</script>
        <nav>Home</nav><form><header><h1>Ferry</h1></header>
        <p>It has <b>10<sup>6</sup></b> <a href="file:///a">rivets</a>, *all* &lt;new&gt;.
        <img src="a.png" alt="A picture"></p><ol start=3><li>Hull<li>Deck</ol>
        <table><tr><th>Part<th>Cost<tr><td>Hull<td>40</table></form>"""
    assert text_of(page) == (
        "# Ferry\n\nIt has 10⁶ rivets, *all* <new>.\n\n3. Hull\n4. Deck\n\n"
        "| Part | Cost |\n| Hull | 40 |"
    )


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<header><nav><a>Home</a></header><article>It sails.</article>", "It sails."),
        ("<p>It costs <del>£10</del> £8.", "It costs £8."),
        ("<style>.was{text-decoration:line-through}</style><b class=was>£10</b> £8", "£8"),
        ("<style>#a .b, .c{display:none}</style><div id=a><p class=b>No<p>Yes</div>", "Yes"),
        ("<style>p.a{display:block} .a{display:none}</style><p class=a>Yes", "Yes"),
        ("<style>@media print{p{display:none}} body{display:none}</style><p>Yes", "Yes"),
        ("<p style='font-size:0'>No<b style='font-size:9pt'>Yes</b>", "Yes"),
        ("<p style='color:#fff'>No<p style='color:#fff;background:navy'>Yes", "Yes"),
        ("<p style='position:absolute;left:-9999px'>No<p style='opacity:0'>No<p>Yes", "Yes"),
        (
            "<p style='visibility:hidden'>No</p><dialog>No</dialog><p class='hidden md:block'>Yes",
            "Yes",
        ),
        ("<input type=checkbox>Safe <input type=checkbox checked>Shut", "☐ Safe ☒ Shut"),
        ("<span>Gate</span><span>12</span><span>15</span><a>late</a>", "Gate 12 15 late"),
        (
            "<span>T</span><span>he</span> <b>lia</b><i>ble</i> <span>£</span><b>4</b>",
            "The liable £4",
        ),
        ("It is <math><msup><mn>10</mn> <mn>6</mn></msup></math>.", "It is 10^6."),
        (
            "<math><mn>3</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>2</mn></mrow></mfrac>"
            "<mo>=</mo><msqrt><mn>2</mn></msqrt></math>",
            "3 1/(n + 2) = √2",
        ),
        (
            "<span class=katex-mathml><math><msup><mn>10</mn><mn>6</mn></msup></math></span>"
            "<span class=katex-html><span>10</span><span style='top:-3em'>6</span></span>",
            "10^6",
        ),
        ("Up 40<sup><a href='#n1'>1</a></sup> in all.<sup>[2]</sup>", "Up 40 in all."),
        (
            "<table><tr><td colspan=2>Part<td>Cost<tr><td rowspan=2>Hull<td><p>Bow<td>4"
            "<tr><td>Keel<td>7</table>",
            "| Part |  | Cost |\n| Hull | Bow | 4 |\n| Hull | Keel | 7 |",
        ),
    ],
)
def test_html_reads_as_a_browser_shows_it(page, text):
    assert text_of(page) == text


def test_careless_html_loses_no_word():
    page = "".join(f"<font><div>Stop {number}." for number in range(1500))
    assert extract(page.encode(), "page", "text/html").text.count("Stop") == 1500


@pytest.mark.parametrize(
    "page",
    [
        f"<main><article><h1>Ferry</h1>{BODY}</article><section>{TEASERS}</section></main>",
        f"<div>{TEASERS}</div><div><h1>Ferry</h1><div>{BODY}</div></div><div>{TEASERS}</div>",
        f"<article><h1>Ferry</h1>{BODY}<ol class=comment-list>{f'<li>{RUMOUR}' * 9}</ol></article>",
        f"<h1>Ferry</h1>{BODY}<div id=readerComments>{RUMOUR * 9}</div><footer>{BLURB}</footer>",
        f"<article><h1>Ferry</h1>{BODY}</article><div><h2>Have your say</h2>{RUMOUR * 9}</div>",
        f"<div class='has-sidebar comments-open'><h1>Ferry</h1>{BODY}<aside>{BLURB * 2}",
        f"<header><h1>Ferry</h1></header><main>{BODY}<div class=related>{BLURB * 2}</div></main>",
    ],
    ids=range(7),
)
def test_only_the_article_is_read_and_the_reader_is_told(page):
    extracted = convert(page.encode(), "html", 10**6)
    assert extracted.text == "\n\n".join(["# Ferry", *STORY])
    assert "of the page's text was left out" in extracted.warnings[0]


@pytest.mark.parametrize(
    ("page", "words"),
    [
        (f"<h1>News</h1>{TEASERS}", "slipway"),
        (f"<h1>Thread</h1>{f'<div class=comment>{RUMOUR}</div>' * 3}", "his brother"),
        (f"<div>{BODY}</div><div><table><tr><td>Fare<td>£4</table></div>", "| Fare | £4 |"),
        (
            f"<section id=data><h2>Data</h2>{BODY}</section>"
            "<section id=cookies><h2>Cookies</h2><p>We set none.</section>",
            "We set none.",
        ),
        (f"<article><h1>Ferry</h1>{BODY}<h2>Fares</h2><ul><li>£4</ul></article>", "Fares\n\n- £4"),
        (f"<h1>Ferry</h1>{BODY}<table class=share-price><tr><td>Close<td>398p", "| Close | 398p |"),
    ],
    ids=["index", "forum", "product", "policy", "short section", "table"],
)
def test_a_pages_own_text_is_not_taken_for_furniture(page, words):
    assert words in text_of(page)


@pytest.mark.parametrize(
    "name", ["comments-open", "hasComments", "tag-comment", "tone-comment", "subscribe-only"]
)
def test_an_articles_topic_or_state_does_not_make_it_furniture(name):
    page = f"""<article><h1>Ferry</h1>{BLURB}<div class="entry {name}">{BODY}</div>
        <div class="comments {name}">{RUMOUR * 9}</div></article>"""
    assert text_of(page).split("\n\n")[2:] == STORY


CORRECTION = "Correction: it will cost £2.1 million."


@pytest.mark.parametrize(
    "page",
    [
        "<article><h1>Ferry</h1>{body}<aside>{text}</aside></article>",
        "<h1>Ferry</h1><article><div>{body}{body}</div><aside><p>{text}</aside></article>",
        "<main><h1>Ferry</h1>{body}<aside class=sidebar>{text} <a href=/c>Our policy</a></aside>",
        "<div><h1>Ferry</h1>{body}<div role=complementary>{text}</div>{body}</div>",
    ],
    ids=range(4),
)
def test_an_aside_of_prose_inside_the_article_is_kept(page):
    assert CORRECTION in text_of(page.format(body=BODY, text=CORRECTION))


@pytest.mark.parametrize(
    "aside",
    [
        "<aside>Read more:<ul><li><a href=/a>Walrus returns to the slipway</a></ul></aside>",
        f"<aside><h2>More</h2>{TEASERS}</aside>",
        f"<aside class=comments>{RUMOUR}</aside>",
        "<aside class=newsletter>Sign up for our weekly letter.</aside>",
    ],
    ids=range(4),
)
def test_other_asides_inside_the_article_go(aside):
    page = f"<article><h1>Ferry</h1>{BODY}{aside}</article>"
    assert text_of(page) == "\n\n".join(["# Ferry", *STORY])


def test_a_short_aside_beside_the_article_does_not_go_in_silence():
    page = f"<article><h1>Ferry</h1>{BODY}</article><aside>{CORRECTION}</aside>"
    extracted = convert(page.encode(), "html", 10**6)
    assert CORRECTION not in extracted.text
    assert "was left out" in extracted.warnings[0]


@pytest.mark.parametrize(
    ("cell", "text", "warns"),
    [
        ("<img src=t.png alt=Yes title=Tick>", "Yes", False),
        ("<i class=tick aria-label=Yes></i><sup>1</sup>", "Yes", False),
        ("<span title=Yes><i class=tick></i></span>", "Yes", False),
        ("<svg><title>Yes</title><path/></svg>", "Yes", False),
        ("<span aria-label=Yes><svg><title>tick</title></svg></span>", "Yes", False),
        ("<svg hidden aria-label=Yes></svg><svg aria-label=No></svg>", "No", False),
        ("<img alt=Yes style='visibility:hidden'>", "", False),
        ("<img alt='Flag of France'> France", "France", False),
        ("<img alt='' src=spacer.gif>", "", False),
        ("<i class=tick></i>", "", True),
    ],
)
def test_an_icon_alone_in_a_cell_is_read_by_its_text_alternative(cell, text, warns):
    page = f"<table><tr><td>Lift<td>{cell}<td>£4</table>"
    extracted = convert(page.encode(), "html", 10**6)
    assert (extracted.text, bool(extracted.warnings)) == (f"| Lift | {text} | £4 |", warns)
