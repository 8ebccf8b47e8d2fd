// Calls the gateway. Paths are relative, so the page also works under a proxy's prefix.

import { authorization } from "./key.js";

/** An RFC 9457 problem document, as an error. Status 0 means that the server gave no answer. */
export class Problem extends Error {
  constructor({ status = 0, detail, field }) {
    super(detail);
    Object.assign(this, { status, field });
  }
}

/** Resolves to the text of a file, with any warnings about it. */
export async function extract(file, signal) {
  try {
    const response = await post("extract", file, file.type || "application/octet-stream", signal);
    return await response.json();
  } catch (error) {
    if (error.field === "file" || error.field === "body") {
      error.message = file.name + error.message.slice(error.field.length + 1);
    }
    throw error;
  }
}

/** Resolves to the result of a streaming route. Earlier events go to `onEvent(name, data)`. */
export async function stream(path, request, onEvent, signal) {
  const response = await post(
    `${path}/stream`,
    JSON.stringify(request),
    "application/json",
    signal,
  );
  for await (const { name, data } of serverSentEvents(response.body)) {
    if (name === "result") return data;
    if (name === "error") throw new Problem(data);
    onEvent(name, data);
  }
  throw new Problem({ detail: "The connection closed before the result came. Try again." });
}

async function post(path, body, type, signal) {
  const headers = { "Content-Type": type, ...authorization() };
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Problem({ detail: "The server can't be reached. Check that it is running." });
  });
  if (response.ok) return response;
  const { status } = response;
  const isProblem = response.headers.get("Content-Type")?.includes("problem+json");
  throw new Problem(
    isProblem ? await response.json() : { status, detail: `A proxy answered ${status}.` },
  );
}

// EventSource can't POST or send a key. The gateway writes each event's data on one line.
async function* serverSentEvents(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let [name, unfinished] = ["", ""];
  for (;;) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice("event:".length).trim();
      if (line.startsWith("data:")) yield { name, data: JSON.parse(line.slice("data:".length)) };
    }
  }
}
