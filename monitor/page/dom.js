// Elements are built here and nowhere else, and strings only ever become text nodes.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, ...children);
}

export const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const present = (children) => children.flat(Infinity).filter(Boolean);

// fill replaces an element's children. Lists are flattened, and false or empty ones left out.
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
  return element;
}

// update is fill for what is redrawn as a job runs. It changes only what differs, so that focus,
// selected text and a click under way survive. An element with another data-key is replaced whole.
export function update(element, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const old = [...element.childNodes];
  wanted.forEach((node, i) => (old[i] ? patch(old[i], node) : element.append(node)));
  old.slice(wanted.length).forEach((node) => node.remove());
}

function patch(old, node) {
  if (old.isEqualNode(node)) return;
  if (old.nodeName !== node.nodeName || node instanceof Text || old.dataset.key !== node.dataset.key) {
    old.replaceWith(node);
    return;
  }
  old.getAttributeNames().filter((name) => !node.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  for (const { name, value } of node.attributes) old.setAttribute(name, value);
  update(old, ...node.childNodes);
}

// table takes columns of the form {title, cell, class}, where cell makes the contents for one item.
export const table = (columns, items, key) =>
  html("table", {},
    html("thead", {}, html("tr", {}, columns.map((c) => html("th", { scope: "col", class: c.class }, c.title)))),
    html("tbody", {}, items.map((item) =>
      html("tr", { "data-key": key?.(item) }, columns.map((c) => html("td", { class: c.class }, c.cell(item)))))));

// facts lists the [name, value] pairs that have a value.
export const facts = (pairs) =>
  html("dl", { class: "facts" }, pairs.filter(([, value]) => value).map(([name, value]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, value))));

export const meter = (value, most, label) => html("progress", { value, max: most || 1, "aria-label": label });

export const note = (text) => html("p", { class: "note" }, text);
