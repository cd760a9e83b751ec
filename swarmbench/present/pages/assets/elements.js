// Strings reach the page only through `append`, which makes text nodes of them and never markup.

/** An element from "tag.class.class". Children may be nested in arrays; absent ones are dropped. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const spaced = (name) => name.replaceAll("_", " ");
const section = (title, ...content) => el("section", el("h4", title), content);
const folded = (title, ...content) => el("details", el("summary", title), content);
const said = (text) => text && el(text.length > 160 ? "pre.said.lengthy" : "pre.said", text);

/** Any JSON value, so that a trace that this page has never heard of still shows in full. */
function outline(value) {
  if (value === null || typeof value !== "object") return String(value ?? "none");
  const entries = Object.entries(value);
  if (!entries.length) return "none";
  const label = (key) => (Array.isArray(value) ? Number(key) + 1 : spaced(key));
  return el("dl.fields", entries.map(([key, part]) => [el("dt", label(key)), el("dd", outline(part))]));
}
