"""Small PDF and Word files, built from text."""

import io
import zipfile
import zlib

SCAN = "q 612 0 0 792 0 0 cm /Picture Do Q"
"""The content of a page that is one picture."""
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def typed(*lines):
    """The content of a page that has these lines."""
    return "BT /Font 11 Tf 14 TL 72 720 Td " + " ".join(f"({line}) '" for line in lines) + " ET"


def pdf(*pages, has_password=False):
    def stream(content, entries=""):
        packed = zlib.compress(content)
        head = f"<< {entries} /Filter /FlateDecode /Length {len(packed)} >>\nstream\n"
        return head + packed.decode("latin-1") + "\nendstream"

    picture = "/Subtype /Image /Width 850 /Height 1100 /ColorSpace /DeviceGray /BitsPerComponent 8"
    kids = " ".join(f"{6 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        stream(bytes(range(250)) * 3740, picture),
        f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >>",
    ]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R"
            " /Resources << /Font << /Font 3 0 R >> /XObject << /Picture 4 0 R >> >> >>",
            stream(content.encode("cp1252")),
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, start=1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    lock = "/Encrypt 5 0 R /ID [<01> <01>]" if has_password else ""
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {lock} >>\n"
    return f"{body}{table}{trailer}startxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(*paragraphs, doctype=""):
    """A paragraph is the XML of its runs."""
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    document = f'{doctype}<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()
