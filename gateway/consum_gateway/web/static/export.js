// A result as a file's text: Markdown for people, JSON for programs.

import { unitSpans } from "./spans.js";
import { VERDICTS } from "./verdicts.js";
import { entriesOf, statusOf } from "./views.js";
import { nameOf, sources } from "./work.js";

export function asJson(view) {
  const documents = sources().map(({ warnings }, index) => ({ name: nameOf(index), warnings }));
  return `${JSON.stringify({ documents, ...view }, null, 2)}\n`;
}

export function asMarkdown(view) {
  const [, headline, detail] = statusOf(view);
  const { parts, omitted } = entriesOf(view);
  const summary = view.summary ?? "";
  const blocks = [
    `# ${view.title}`,
    view.focus && `Focus: ${line(view.focus)}`,
    view.question && `Question: ${line(view.question)}`,
    escaped(summary.trim()),
    `**${headline}.** ${[detail, ...view.notes].join(" ")}`,
    ...section("Claims", parts, (part) => item(part, summary)),
    ...section("Changed by the repair", view.edits, change),
    ...section("Key points left out", omitted, item),
    ...section("Documents", sources(), ({ warnings }, index) =>
      [`${index + 1}. ${line(nameOf(index))}`, ...warnings.map(line)].join(" — "),
    ),
    view.signature && `Signature: ${line(view.signature)}`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

const section = (title, entries, write) =>
  entries.length ? [`## ${title}`, entries.map(write).join("\n")] : [];

function item({ text, span, verdict, wrong, evidence }, summary) {
  const whole = span ? summary : text;
  const faults = wrong.map((edges) => `“${line(whole.slice(...unitSpans(whole)(edges)))}”`);
  const fault = faults.length ? ` (at fault: ${faults.join(", ")})` : "";
  const quotes = evidence.map(
    (passage) => `\n  - “${line(passage.text)}” (${line(nameOf(passage.document))})`,
  );
  return `- **${VERDICTS[verdict].name}:** ${line(text)}${fault}${quotes.join("")}`;
}

const change = ({ before, after }) =>
  after ? `- “${line(before)}” became “${line(after)}”` : `- “${line(before)}” was removed`;

/** Nobody's text becomes a tag, a link, an image or a heading. A summary's bullets stay a list. */
const escaped = (text) => text.replace(/[\\`*_[\]<>&#|~=]|-(?=-|$)/gm, "\\$&");
const line = (text) => escaped(text.trim().replace(/\s+/g, " "));
