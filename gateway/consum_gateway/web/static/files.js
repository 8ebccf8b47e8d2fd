// The two ways to give a file: a button and a drop.

import { element } from "./dom.js";

export function acceptFiles(button, dropZone, onFile) {
  const picker = element("input", { type: "file" });
  button.addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    if (picker.files.length) onFile(picker.files[0]);
    picker.value = ""; // Or choosing the same file again would be no change.
  });

  for (const name of ["dragover", "dragleave", "drop"]) {
    dropZone.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      dropZone.classList.toggle("dropping", name === "dragover");
      if (name === "drop") onFile(event.dataTransfer.files[0]);
    });
  }
}
