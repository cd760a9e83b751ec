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
const heading = (title, aside) => el("div.line", el("b", title), el("span.mark", aside));
const thousands = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;
const said = (text) => text && el(text.length > 160 ? "pre.said.lengthy" : "pre.said", text);

function bar(share) {
  const element = el("div.bar");
  element.style.setProperty("--filled", `${100 * share}%`);
  return element;
}

/** [name, value] pairs as [name, values], in order of first appearance. */
function grouped(pairs) {
  const groups = new Map();
  for (const [name, value] of pairs) groups.get(name)?.push(value) ?? groups.set(name, [value]);
  return [...groups];
}

/** Any JSON value, so that a trace that this page has never heard of still shows in full. */
function outline(value) {
  if (value === null || typeof value !== "object") return String(value ?? "none");
  const entries = Object.entries(value);
  if (!entries.length) return "none";
  const label = (key) => (Array.isArray(value) ? Number(key) + 1 : spaced(key));
  return el("dl.fields", entries.map(([key, part]) => [el("dt", label(key)), el("dd", outline(part))]));
}
