// The list of items, and the address that remembers it. Only one page of the list is ever in the document.

const PAGE = matchMedia("(max-width: 760px)").matches ? 5 : 10;
const [replay, search, filters, scope, list, count, previous, next, detail, leftOut] =
  "replay search filters scope items count previous next item left-out".split(" ").map((id) => document.getElementById(id));

let view = new URLSearchParams();
let found = [];
let place = 0;

function withItem(base, item) {
  const changed = new URLSearchParams(base);
  changed.set("item", data.ids[item]);
  if (data.repeats > 1) changed.set("repeat", repeatOf(item));
  return changed;
}

/** Draws the controls too, so that they can never disagree with the list. */
function show(wanted) {
  view = wanted;
  const narrowed = scopeOf(view);
  const query = view.get("search") ?? "";
  const matching = new Set(mentioning(query, narrowed ? [...narrowed.items] : everyItem));
  const inputs = [...filters.querySelectorAll("input")];
  const filter = inputs.some((input) => input.value === view.get("filter")) ? view.get("filter") : "all";
  for (const input of inputs) {
    const items = FILTERS.get(input.value).filter((item) => matching.has(item));
    input.checked = input.value === filter;
    input.parentNode.lastChild.textContent = thousands(countItems(items));
    if (input.checked) found = items;
  }
  if (search.value !== query) search.value = query;
  scope.hidden = !narrowed;
  scope.replaceChildren(...el("p", narrowed?.title, showAll).childNodes);

  const id = view.get("item") ?? query.trim();
  const at = found.findIndex((item) => data.ids[item] === id && (!view.has("repeat") || view.get("repeat") === `${repeatOf(item)}`));
  select(Math.max(at, 0));
  if (at < 0 && view.has("item")) {
    list.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", "false");
    detail.replaceChildren("The address names an item that is not in this list: ", el("bdi", id));
  }
}

function option(item, at) {
  const mark = markOf(swarm, item);
  const hint = data.words[data.questions[item]].slice(0, 80) || data.words[data.topics[item]];
  const name = data.repeats > 1 ? `${data.ids[item]} (repeat ${repeatOf(item)})` : data.ids[item];
  const row = el(`div${toneOf(mark)}`, heading(name, mark), el("small", hint));
  row.addEventListener("click", () => pick(at, "pushState"));
  return Object.assign(row, { id: `option-${at}`, role: "option", ariaSelected: String(at === place) });
}

function select(wanted) {
  place = Math.max(Math.min(wanted, found.length - 1), 0);
  const first = place - (place % PAGE);
  const page = found.slice(first, first + PAGE);
  list.replaceChildren(...page.map((item, offset) => option(item, first + offset)));
  list.setAttribute("aria-activedescendant", `option-${place}`);
  const [from, to, total] = [first + 1, first + page.length, found.length].map(thousands);
  count.textContent = page.length ? `${from}–${to} of ${total}${data.repeats > 1 ? " repeats" : ""}` : "No items";
  previous.disabled = first === 0;
  next.disabled = first + PAGE >= found.length;
  const item = found[place];
  detail.replaceChildren(...(page.length ? showItem(item, `#${withItem("", item)}`) : ["No item matches. Try another search or filter."]));
}

/** `how` is pushState for a step that Back should undo, and replaceState otherwise. */
function remember(how) {
  const address = `${view}`;
  history[address === history.state ? "replaceState" : how](address, "", address ? `#${address}` : location.href.split("#")[0]);
}

function pick(at, how) {
  select(at);
  if (found.length) view = withItem(view, found[place]);
  if (how) remember(how);
}

function narrow(changes, how) {
  const changed = new URLSearchParams(view);
  for (const [name, value] of Object.entries({ item: "", repeat: "", ...changes })) {
    if (value) changed.set(name, value);
    else changed.delete(name);
  }
  show(changed);
  remember(how);
}

/** An address that names a section, such as #provenance, keeps the view that it was reached from. */
function followAddress() {
  const address = location.hash.slice(1);
  const [namesView, isNew] = [address.includes("="), history.state === null];
  show(new URLSearchParams(namesView ? address : (history.state ?? (address && view))));
  history.replaceState(`${view}`, "");
  if (namesView && isNew) replay.scrollIntoView();
}

const showAll = el("button", "Show all items");
showAll.addEventListener("click", () => narrow({ topic: "", label: "", pair: "" }, "pushState"));
list.addEventListener("keydown", (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, End: Infinity, Home: -Infinity }[event.key];
  if (!move) return;
  event.preventDefault();
  pick(place + move, !event.repeat && "replaceState"); // browsers limit how often an address may change
});
list.addEventListener("keyup", () => `${view}` !== history.state && remember("replaceState"));
previous.addEventListener("click", () => pick(place - (place % PAGE) - PAGE, "pushState"));
next.addEventListener("click", () => pick(place - (place % PAGE) + PAGE, "pushState"));
search.addEventListener("input", () => narrow({ search: search.value }, view.has("search") ? "replaceState" : "pushState"));
filters.addEventListener("change", ({ target: { value } }) => narrow({ filter: value === "all" ? "" : value }, "pushState"));
addEventListener("popstate", followAddress);
// A link to the present address changes nothing by itself, and must still lead to the items.
addEventListener("click", (event) => event.target.closest("figure a")?.hash === location.hash && replay.scrollIntoView());

for (const label of filters.querySelectorAll("label")) label.append(el("small"));
if (!everyItem.some(isLeftOut)) filters.querySelector("[value=replies]").parentNode.remove();
Object.assign(leftOut, { textContent: data.left_out, hidden: !data.left_out });
followAddress();
