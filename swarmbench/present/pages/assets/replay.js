// Finding an item. Only one page of the list is ever in the document, so the split's size does not matter.

const PAGE = matchMedia("(max-width: 760px)").matches ? 5 : 10;
const [search, filters, list, count, previous, next, detail] = "search filters items count previous next item"
  .split(" ")
  .map((id) => document.getElementById(id));
const notable = { all: data.ids.map((_, item) => item), ...data.notable };
const thousands = (number) => number.toLocaleString("en");

let found = notable.all;
let place = 0;

function mentioning(query) {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const hits = new Set();
  const scan = (texts, items) => texts?.forEach((text, row) => pattern.test(text) && hits.add(items?.[row] ?? row));
  for (const texts of [data.ids, data.topics, data.prompts, data.choices, data.gold]) scan(texts);
  for (const column of [...data.arms, ...data.calls]) {
    scan(column.text, column.items);
    scan(column.relayed?.map((calls) => calls.flatMap((call) => [...call.texts, ...call.tools])), column.items);
  }
  const words = data.words.map((word) => pattern.test(word));
  for (const arm of data.arms) arm.answer.forEach((word, item) => words[word] && hits.add(item));
  return hits;
}

function narrow() {
  const query = search.value.trim();
  const hits = query && mentioning(query);
  found = notable[filters.querySelector(":checked").value].filter((item) => !hits || hits.has(item));
  select(Math.max(found.findIndex((item) => data.ids[item] === query), 0));
}

function option(item, at) {
  const mark = markOf(swarm, item);
  const hint = data.prompts[item].slice(0, 80) || data.topics[item];
  const row = el(`div${toneOf(mark)}`, heading(data.ids[item], mark), el("small", hint));
  row.addEventListener("click", () => select(at));
  return Object.assign(row, { id: `option-${at}`, role: "option", ariaSelected: String(at === place) });
}

function select(wanted) {
  place = Math.max(Math.min(wanted, found.length - 1), 0);
  const first = place - (place % PAGE);
  const page = found.slice(first, first + PAGE);
  list.replaceChildren(...page.map((item, offset) => option(item, first + offset)));
  list.setAttribute("aria-activedescendant", `option-${place}`);
  const [from, to, total] = [first + 1, first + page.length, found.length].map(thousands);
  count.textContent = page.length ? `${from}–${to} of ${total}` : "No items";
  previous.disabled = first === 0;
  next.disabled = first + PAGE >= found.length;
  detail.replaceChildren(...(page.length ? showItem(found[place]) : ["No item matches. Try another search or filter."]));
}

list.addEventListener("keydown", (event) => {
  const move = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, End: Infinity, Home: -Infinity }[event.key];
  if (!move) return;
  event.preventDefault();
  select(place + move);
});
previous.addEventListener("click", () => select(place - (place % PAGE) - PAGE));
next.addEventListener("click", () => select(place - (place % PAGE) + PAGE));
search.addEventListener("input", narrow);
filters.addEventListener("change", narrow);
for (const input of filters.querySelectorAll("input")) {
  input.parentNode.append(el("small", thousands(notable[input.value].length)));
}
narrow();
