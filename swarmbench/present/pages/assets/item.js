// One item in full. pages/replay.py writes the data.

const data = JSON.parse(document.getElementById("replay-data").textContent);
const [swarm, ...others] = data.arms;
const best = others.find((arm) => arm.member === data.best);
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const markOf = (column, row) => data.words[column.mark?.[row] ?? 0];
const toneOf = (mark) => (mark === "right" || mark === "wrong" ? `.${mark}` : mark.startsWith("scores") ? ".partial" : "");

function spelledOut(answer, item) {
  const choice = data.lettered && data.choices[item][LETTERS.indexOf(answer)];
  return choice ? `${answer}. ${choice}` : answer;
}

const relayedCall = ({ member, outcome, texts, tools }, place) =>
  el(
    outcome ? "div.call.wrong" : "div.call",
    heading(`${place + 1}. ${member}`, outcome),
    texts.map(said),
    tools.map((tool) => [el("small", "tool call"), said(tool)]),
  );

/** The calls that one run of a program made through the gateway, in order. */
const relayed = (calls) => calls && el("div.steps.calls", calls.length ? calls.map(relayedCall) : el("small", "No calls"));

function reply(column, row, item, title = column.member) {
  const mark = markOf(column, row);
  const answer = data.words[column.answer?.[row] ?? 0];
  const [text, confidence, prompt] = [column.text?.[row], column.confidence?.[row], column.prompt?.[row]];
  return el(
    `div.card${toneOf(mark)}`,
    heading(title, mark),
    el("div.answer", answer.includes(" | ") && column === swarm && "tied: ", spelledOut(answer, item)),
    confidence && el("small", `confidence ${confidence}`),
    text !== answer && said(text),
    prompt && folded("Its prompt", said(prompt)),
    column !== swarm && relayed(column.relayed?.[row]),
  );
}

function grouped(pairs) {
  const groups = new Map();
  for (const [name, value] of pairs) groups.set(name, [...(groups.get(name) ?? []), value]);
  return [...groups];
}

function steps(item, own) {
  const made = data.calls
    .filter((calls) => calls.own === own)
    .flatMap((calls) => calls.items.flatMap((asked, row) => (asked === item ? [[calls.step, { calls, row }]] : [])));
  const title = (step) => step.replace("-", " ");
  if (swarm.relayed) {
    const cards = made.map(([, { calls, row }]) => reply(calls, row, item, `With ${calls.down[row].join(", ")} dropped`));
    return cards.length ? [el("div.cards", cards)] : [];
  }
  const rounds = grouped(made);
  if (rounds.length > 1 && rounds.length === made.length) {
    const cards = made.map(([step, { calls, row }]) => reply(calls, row, item, `${title(step)}: ${calls.member}`));
    return [section("Each step", el("div.cards", cards))];
  }
  const cards = (replies) => el("div.cards", replies.map(({ calls, row }) => reply(calls, row, item)));
  return rounds.map(([step, replies]) => section(title(step), cards(replies)));
}

function traces(item) {
  const found = data.traces.filter((trace) => item in trace.entries);
  return new Map(grouped(found.map(({ arm, step, entries }) => [arm, showTrace(step, entries[item])])));
}

function showItem(item) {
  const gold = spelledOut(data.gold[item].replaceAll("\n", "; "), item);
  const byArm = traces(item);
  const sideCalls = steps(item, false);
  const control = others.find((arm) => arm.role === "control");
  const alone = (arm) => reply(arm, item, item, arm.member + (arm.role === "baseline" ? " (baseline)" : ""));
  return el(
    "div",
    el("h3", data.ids[item], " ", el("small", data.topics[item])),
    data.prompts[item] && el("p.question", data.prompts[item]),
    el(data.lettered ? "ol.choices.lettered" : "ul.choices", data.choices[item].map((choice) => el("li", choice))),
    el(
      "div.cards",
      gold && el("div.card", heading("Gold"), el("div.answer", gold)),
      reply(swarm, item, item, "The swarm"),
      reply({ answer: best.answer, mark: best.mark }, item, item, "Best single"),
      control && reply(control, item, item, "Matched control"),
    ),
    swarm.relayed && section("The program's calls", el("div.card", relayed(swarm.relayed[item]))),
    section("Each member alone", el("div.cards", others.filter((arm) => arm !== control).map(alone))),
    steps(item, true),
    byArm.get("swarm"),
    [...byArm].map(([arm, shown]) => arm !== "swarm" && folded(`Under ${arm}`, shown)),
    sideCalls.length > 0 &&
      folded(swarm.relayed ? "The program under faults" : "Calls made only under faults or for comparison", sideCalls),
  ).childNodes;
}
