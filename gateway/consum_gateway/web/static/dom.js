// Builds elements. Strings always become text nodes, so nobody's text is read as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

/** Sets a node's text, and hides it when there is none. */
export function showText(node, text) {
  node.textContent = text;
  node.hidden = !text;
}

/** Tells a screen reader. */
export function announce(text) {
  byId("announcer").textContent = text;
}

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
