// The two ways to give files: a button and a drop.

import { element } from "./dom.js";
import { openFiles } from "./opening.js";

/** `onOpened` gets a list of {name, text, warnings}. */
export function acceptFiles(button, dropZone, { multiple }, onOpened) {
  const take = (files) => openFiles([...files].slice(0, multiple ? undefined : 1), onOpened);
  const picker = Object.assign(element("input", { type: "file" }), { multiple });
  button.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    if (picker.files.length) take(picker.files);
    picker.value = ""; // Or choosing the same file again would be no change.
  });

  for (const name of ["dragover", "dragleave", "drop"]) {
    dropZone.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      dropZone.classList.toggle("dropping", name === "dragover");
      if (name === "drop") take(event.dataTransfer.files);
    });
  }
}
