// Calls the gateway. Paths are relative, so the page also works under a proxy's prefix.

import { authorization } from "./key.js";
import { unlessSilent } from "./silence.js";

/** An RFC 9457 problem document, as an error. Status 0 means that the server gave no answer. */
class Problem extends Error {
  constructor({ status = 0, detail, field, retry_after_s: retryAfterS }) {
    super(detail);
    Object.assign(this, { status, field, retryAfterS });
  }
}

/** Resolves to the text of a file, with any warnings about it. */
export function extract(file, cancelled) {
  return unlessSilent(cancelled, async (signal) => {
    const response = await post("extract", file, file.type || "application/octet-stream", signal);
    return response.json();
  });
}

/** Resolves to the result of a streaming route. Earlier events go to `onEvent(name, data)`. */
export function stream(path, request, onEvent, cancelled) {
  const body = JSON.stringify(request, (_, value) => value?.toWellFormed?.() ?? value);
  return unlessSilent(cancelled, async (signal, onHeard) => {
    const response = await post(`${path}/stream`, body, "application/json", signal);
    for await (const { name, data } of serverSentEvents(response.body, onHeard)) {
      if (name === "result") return data;
      if (name === "error") throw new Problem(data);
      onEvent(name, data);
    }
    throw new Problem({ detail: "The connection closed before the result came. Try again." });
  });
}

async function post(path, body, type, signal) {
  const headers = { "Content-Type": type, ...authorization() };
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new Problem({ detail: "The server can't be reached. Check that it is running." });
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type")?.includes("problem+json")) {
    throw new Problem(await response.json());
  }
  throw new Problem({
    status: response.status,
    detail: `A proxy in front of the server answered ${response.status}.`,
    retry_after_s: Number(response.headers.get("Retry-After")),
  });
}

// EventSource can't POST or send a key. The gateway writes each event's data on one line.
async function* serverSentEvents(body, onHeard) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let [name, unfinished] = ["", ""];
  for (;;) {
    const { done, value } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    onHeard();
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice("event:".length).trim();
      if (line.startsWith("data:")) yield { name, data: JSON.parse(line.slice("data:".length)) };
    }
  }
}
