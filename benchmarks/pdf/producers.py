"""Four programs that set a report in each layout. A layout that one lacks is set plain."""

import io
import subprocess
from pathlib import Path

from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle

from benchmarks.pdf.content import Section, marked_up

HEAD = "Westmere Council ferry review"
LAYOUTS = "plain narrow columns tables columns+tables heads columns+heads numbers double".split()


def latex(sections: list[Section], layout: str, folder: Path) -> bytes:
    def text(source: str) -> str:
        source = source.replace("%", r"\%").replace("£", r"\pounds{}")
        return marked_up(source, r"\textsuperscript{%s}", r"\strike{%s}", r"\footnote{%s}")

    lines = [
        rf"\documentclass[{'twocolumn' * ('columns' in layout)}]{{article}}",
        r"\usepackage[T1]{fontenc}\usepackage{lmodern,lineno}",
        r"\newcommand\strike[1]{\leavevmode\setbox0\hbox{#1}\rlap{\rule[.5ex]{\wd0}{.4pt}}\box0}",
        r"\textwidth=6cm" * ("narrow" in layout) + r"\linespread{1.8}" * ("double" in layout),
        rf"\pagestyle{{myheadings}}\markright{{{HEAD}}}" * ("heads" in layout),
        r"\begin{document}" + r"\linenumbers" * ("numbers" in layout),
    ]
    for section in sections:
        lines += [
            rf"\section*{{{section.heading}}}",
            *(text(" ".join(p)) for p in section.paragraphs),
        ]
        if section.rows:
            rows = r"\\".join(text(" & ".join(row)) for row in section.rows)
            lines.append(
                rf"\begin{{table}}\begin{{tabular}}{{p{{3cm}}rr}}{rows}\end{{tabular}}\end{{table}}"
            )
    (folder / "report.tex").write_text("\n\n".join([*lines, r"\end{document}"]))
    return _made(folder, "pdflatex", "-interaction=batchmode", "report.tex")


def chromium(sections: list[Section], layout: str, folder: Path) -> bytes:
    styles = {
        "narrow": "body { width: 6cm; text-align: justify }",
        "columns": "main { columns: 2 }",
        "double": "p { line-height: 2.2; margin: 0; text-indent: 2em }",
        "tables": "td { padding: 3px 8px }",
    }
    parts = [f"<!doctype html><meta charset=utf-8><title>{HEAD}</title><style>"]
    parts += [*(styles.get(name, "") for name in layout.split("+")), "</style><main>"]
    for section in sections:
        parts.append(f"<h2>{section.heading}</h2>")
        for sentences in section.paragraphs:
            text = marked_up(" ".join(sentences), "<sup>%s</sup>", "<s>%s</s>", "<sup>3</sup>")
            for syllable in ("tion", "ment", "tory"):
                text = text.replace(syllable, f"&shy;{syllable}")
            parts.append(f"<p>{text}</p>")
        parts += ["<table>", *("<tr><td>" + "<td>".join(row) for row in section.rows), "</table>"]
    (folder / "report.html").write_text("".join(parts))
    options = [
        "--headless",
        "--no-sandbox",
        f"--user-data-dir={folder}",
        "--print-to-pdf=report.pdf",
    ]
    options += ["--no-pdf-header-footer"] * ("heads" not in layout)
    return _made(folder, "chromium", *options, "report.html")


def libreoffice(sections: list[Section], layout: str, folder: Path) -> bytes:
    controls = {
        "narrow": r"\margl4200\margr4200\qj",
        "columns": r"\cols2\colsx500",
        "heads": rf"{{\header {HEAD}\par}}{{\footer\qc Page \chpgn\par}}",
        "numbers": r"\linemod5\linex283\linecont",
    }
    parts = [r"{\rtf1\ansi\sectd", *(controls.get(name, "") for name in layout.split("+"))]
    shape = (
        r"\pard\sa120" + r"\qj" * ("narrow" in layout) + r"\sl480\slmult1" * ("double" in layout)
    )
    for section in sections:
        parts.append(rf"\pard\sa120{{\b\fs32 {section.heading}\par}}")
        for sentences in section.paragraphs:
            note = r"{\super\chftn{\footnote\pard\plain\fs18\chftn\tab %s}}"
            text = marked_up(" ".join(sentences), r"{\super %s}", r"{\strike %s}", note)
            parts.append(rf"{shape} {text.replace('tion', chr(92) + '-tion')}\par")
        for row in section.rows:
            cells = "".join(rf"\pard\intbl {cell}\cell" for cell in row)
            parts.append(rf"\trowd\trgaph80\cellx1700\cellx3200\cellx4100{cells}\row")
    (folder / "report.rtf").write_text("\n".join([*parts, r"\pard\par}"]), "cp1252")
    return _made(folder, "soffice", "--headless", "--convert-to", "pdf", "report.rtf")


def reportlab(sections: list[Section], layout: str, folder: Path) -> bytes:
    def margins(canvas, document) -> None:
        if "heads" in layout:
            canvas.drawString(60, 800, HEAD)
            canvas.drawRightString(535, 40, f"Page {document.page}")

    body = ParagraphStyle(
        "body", fontSize=11, leading=26 if "double" in layout else 14, spaceAfter=8
    )
    body.alignment, body.embeddedHyphenation = 4 * ("narrow" in layout), 1
    story = []
    for section in sections:
        story.append(
            platypus.Paragraph(section.heading, ParagraphStyle("h", fontSize=15, leading=24))
        )
        for sentences in section.paragraphs:
            marks = ("<super>%s</super>", "<strike>%s</strike>", "<super>3</super>")
            story.append(platypus.Paragraph(marked_up(" ".join(sentences), *marks), body))
        if section.rows:
            story.append(platypus.Table([[platypus.Paragraph(c) for c in r] for r in section.rows]))
    places = (
        [(60, 230), (305, 230)]
        if "columns" in layout
        else [(60, 180 if "narrow" in layout else 475)]
    )
    frames = [platypus.Frame(left, 70, width, 700) for left, width in places]
    document = platypus.BaseDocTemplate(content := io.BytesIO())
    document.addPageTemplates(platypus.PageTemplate(frames=frames, onPage=margins))
    document.build(story)
    return content.getvalue()


def _made(folder: Path, *command: str) -> bytes:
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "report.pdf").read_bytes()


PRODUCERS = [latex, libreoffice, chromium, reportlab]
