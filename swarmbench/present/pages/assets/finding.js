// Which items a view holds. A view is what follows `#` in the page's address, as URLSearchParams.

const everyItem = data.ids.map((_, item) => item);
const FILTERS = new Map(
  Object.entries({ all: everyItem, ...data.notable, replies: everyItem.filter((item) => !isLeftOut(item)) }),
);

/** The topic, label or pair that a view is narrowed to, if any. */
function scopeOf(view) {
  for (const [kind, groups] of Object.entries(data.groups)) {
    if (!view.has(kind)) continue;
    const items = groups.find(([name]) => name === view.get(kind))?.[1] ?? [];
    return { title: [`Items with the ${kind} `, el("bdi", el("b", view.get(kind)))], items: new Set(items) };
  }
  if (!view.has("pair")) return null;
  const pair = view.get("pair").split("-").map((place) => members.find((arm) => arm.member === data.matrix[place - 1]));
  if (pair.length !== 2 || !pair.every(Boolean)) return { title: "There is no such pair", items: new Set() };
  const errs = (arm, item) => [".wrong", ".partial"].includes(toneOf(markOf(arm, item)));
  const [first, second] = pair.map((arm) => el("bdi", el("b", arm.member)));
  return {
    title: ["Items that both ", first, " and ", second, " get wrong"],
    items: new Set(everyItem.filter((item) => pair.every((arm) => errs(arm, item)))),
  };
}

const plainly = (text) => text.normalize("NFC").toLowerCase().replace(/\s+/g, " ");
const searchable = [];

function textOf(item) {
  const { said = {}, calls = [], marked = [] } = detailsOf(item);
  const answers = new Set(data.arms.flatMap((arm) => answersOf(arm, item)));
  const places = [data.topics[item], data.questions[item], ...data.choices[item], data.gold[item], ...answers];
  const replies = [...Object.values(said), ...calls, ...marked].flatMap(({ answer, text, relayed = [] }) => [
    answer,
    text,
    ...relayed.flatMap((call) => [...call.texts, ...call.tools]),
  ]);
  return plainly([data.ids[item], ...places.map((place) => word(place, item)), ...replies].join("\0"));
}

/** The items that hold every word, and every phrase in quotes, anywhere and in any order. */
function mentioning(query, items) {
  const terms = [...plainly(query).matchAll(/["“]([^"”]*)["”]?|\S+/g)].map(([term, phrase]) => phrase ?? term);
  return items.filter((item) => terms.every((term) => (searchable[item] ??= textOf(item)).includes(term)));
}
