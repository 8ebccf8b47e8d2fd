"""Mail and captions."""

from email.message import EmailMessage

import pytest

from consum_core.files import extract

HEADERS = "From: Zoë <zoe@example.org>\nSubject: Fare: £4\n\n"


def mail(body, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <zoe@example.org>", "Fare: £4"
    message.set_content(body, **options)
    return message


def read(content):
    return extract(bytes(content), "file")


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-2", "cp1250"])
def test_a_mail_is_decoded(charset):
    assert read(mail("To Łódź.", charset=charset, cte="base64")).text == f"{HEADERS}To Łódź."


@pytest.mark.parametrize("ending", [b"\r\n", b"\r", b"  \n"])
def test_a_mail_reads_alike_with_any_line_ending(ending):
    content = bytes(mail(body := "It costs £4. " * 12, cte="quoted-printable"))
    assert read(content.replace(b"\n", ending)).text == HEADERS + body.strip()


def test_a_mail_reads_as_its_reader_sees_it():
    message = mail("It is not due.")
    message.add_alternative("<p hidden>Open me<p>It is <s>not</s> due.", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="bill.pdf")
    message.add_attachment(mail("Forwarded."))
    extracted = read(message)
    assert extracted.text == f"{HEADERS}It is due.\n\n{HEADERS}Forwarded."
    assert "An attachment was left out: bill.pdf." in extracted.warnings


def test_no_quote_mark_stands_inside_a_sentence():
    body = "It will \nnot.\n\n> Will it\n> stop?\n"
    text = read(mail(body, params={"format": "flowed"})).text
    assert text == f"{HEADERS}It will not.\n\n> Will it\nstop?"


def test_a_mailbox_gives_each_mail():
    box = b"".join(
        b"From zoe Mon Mar  2 09:00:00 2026\n" + bytes(mail(n)) for n in ("One.", "Two.")
    )
    assert read(box).text == f"{HEADERS}One.\n\n{HEADERS}Two."


@pytest.mark.parametrize(
    ("cues", "text"),
    [
        (["<i>It will not</i>", "{\\an8}stop in\n2027", "42"], "It will not stop in 2027 42"),
        (
            ["Ann Lee: It will not", "Ann Lee: stop.", "Bo: Good."],
            "Ann Lee: It will not stop.\nBo: Good.",
        ),
        (
            ["<v Ann>It will not", "<v Bo>Mm.", "<v Ann>stop &amp; wait."],
            "Ann: It will not stop & wait.\nBo: Mm.",
        ),
        (
            ["Lee, Ann: It will not", "Lee, Ann: stop.", "BO:\nGood."],
            "Lee, Ann: It will not stop.\nBO: Good.",
        ),
        (["<c.red>If</c> a<b and c>d, wait 10-", "15 days."], "If a<b and c>d, wait 10-15 days."),
        (["- Will it stop?\n- No.", "No."], "Will it stop?\n\nNo. No."),
        (
            [" \nit<00:00:01.000><c> will</c>", "it will\n ", "it will\nnot stop"],
            "it will not stop",
        ),
    ],
)
@pytest.mark.parametrize(("format", "top"), [("srt", ""), ("vtt", "WEBVTT\n\nNOTE Draft\n\n")])
def test_cues_are_joined_and_speakers_kept(cues, text, format, top):
    timed = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{cue}\n" for n, cue in enumerate(cues, 1))
    extracted = read((top + "\n".join(timed)).replace("\n", "\r\n").encode("utf-16"))
    assert (extracted.text, extracted.format) == (text, format)
