// Has the gateway turn files into text, one after another.

import * as api from "./api.js";
import { announce, byId } from "./dom.js";
import { clearError, showError } from "./errors.js";

let cancelling = new AbortController();
let pending;

/** Waits for files that are being read. Resolves to false if any of them did not open. */
export const filesAreOpen = () => pending ?? true;

export function openFiles(files, onOpened) {
  const { signal } = cancelling;
  const opening = Promise.resolve(filesAreOpen())
    .then(async (earlier) => (await open(files, onOpened, signal)) && earlier)
    .finally(() => pending === opening && (pending = undefined));
  pending = opening;
}

async function open(files, onOpened, signal) {
  const [opened, refused] = [[], []];
  clearError();
  byId("opening").hidden = false;
  for (const file of files) {
    byId("opening-name").textContent = `Reading ${file.name}…`;
    try {
      const { text, warnings } = await api.extract(file, signal);
      opened.push({ name: file.name, text, warnings });
    } catch (error) {
      refused.push(Object.assign(error, { file: file.name }));
    }
  }
  byId("opening").hidden = true;
  if (signal.aborted) return false;
  if (opened.length) {
    onOpened(opened);
    announce(`Opened ${opened.map(({ name }) => name).join(", ")}`);
  }
  if (refused.length) showError(...refused);
  return !refused.length;
}

byId("stop-opening").addEventListener("click", () => {
  cancelling.abort();
  cancelling = new AbortController();
});
