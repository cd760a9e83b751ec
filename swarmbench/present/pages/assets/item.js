// One item in full.

const relayedCall = ({ member, outcome, texts, tools }, place) =>
  el(
    outcome ? "div.call.wrong" : "div.call",
    heading(`${place + 1}. ${member}`, outcome),
    texts.map(said),
    tools.map((tool) => [el("small", "tool call"), said(tool)]),
  );

/** The calls that one run of a program made through the gateway, in order. */
const relayed = (calls) => calls && el("div.steps.calls", calls.length ? calls.map(relayedCall) : el("small", "No calls"));

function reply(title, { answer = "", mark, was, confidence, text, prompt, relayed: calls }, item) {
  return el(
    `div.card${toneOf(mark)}`,
    heading(title, mark),
    el("div.answer", spelledOut(answer, item)),
    was && el("div.changed", `changed from ${spelledOut(was, item)}`),
    confidence && el("small", `confidence ${confidence}`),
    text !== answer && said(text),
    prompt && folded("Its prompt", said(prompt)),
    relayed(calls),
  );
}

function answered(arm, item) {
  const answers = answersOf(arm, item).map((place) => word(place, item));
  return {
    answer: answers.length > 1 ? `tied: ${answers.sort().join(" | ")}` : answers[0],
    mark: markOf(arm, item),
    confidence: arm.confidence?.[item]?.toFixed(2),
    ...detailsOf(item).said?.[data.arms.indexOf(arm)],
  };
}

/** Members alone, with each model's samples under its name. */
function alone(arms, item) {
  const card = (arm) => reply(arm.member + (arm.role === "baseline" ? " (baseline)" : ""), answered(arm, item), item);
  const modelOf = new Map(data.samples.flatMap(([model, seats]) => seats.map((seat) => [seat, model])));
  return grouped(arms.map((arm) => [modelOf.get(arm.member), arm])).map(([model, seats]) => {
    if (model === undefined) return section("Each member alone", el("div.cards", seats.map(card)));
    const right = seats.filter((arm) => markOf(arm, item) === "right").length;
    seats.sort((one, other) => one.member.localeCompare(other.member, "en", { numeric: true }));
    return section(`${model} alone: ${right} of ${seats.length} samples right`, el("div.cards", seats.map(card)));
  });
}

function steps(calls, item) {
  const cards = (replies, title) => el("div.cards", replies.map((call) => reply(title(call), call, item)));
  const named = (step) => step.replace("-", " ");
  const rounds = grouped(calls.map((call) => [call.step, call]));
  if (rounds.length > 1 && rounds.length === calls.length) {
    return [section("Each step", cards(calls, (call) => call.fault ?? `${named(call.step)}: ${call.member}`))];
  }
  return rounds.map(([step, replies]) => {
    const changed = replies.filter((call) => call.was).map((call) => call.member);
    const title = changed.length ? `${named(step)}: ${changed.join(", ")} changed answer` : named(step);
    return section(title, cards(replies, (call) => call.fault ?? call.member));
  });
}

function showItem(item, address) {
  const { calls = [], traces = [], marked } = detailsOf(item);
  const prompted = calls.map((call, place) => ({ ...call, prompt: data.asked[item]?.[place] }));
  const [ownCalls, sideCalls] = [prompted.filter((call) => call.own), prompted.filter((call) => !call.own)];
  const byArm = new Map(grouped(traces.map((trace) => [trace.arm, showTrace(trace, item)])));
  const gold = spelledOut(word(data.gold[item], item).replaceAll("\n", "; "), item);
  const { relayed: programCalls, ...together } = answered(swarm, item);
  const control = others.find((arm) => arm.role === "control");
  const solo = others.filter((arm) => arm !== control);
  const bestSeats = samples.get(data.best.member);
  const best = answered(bestSeats ? data.best : solo.find((arm) => arm.member === data.best.member), item);
  const aside = [data.repeats > 1 && `repeat ${repeatOf(item)} of ${data.repeats}`, word(data.topics[item], item)];
  const question = word(data.questions[item], item);
  return el(
    "div",
    el("h3", Object.assign(el("a", data.ids[item]), { href: address }), " ", el("small", aside.filter(Boolean).join(" · "))),
    question && el("p.question", question),
    el(data.lettered ? "ol.choices.lettered" : "ul.choices", data.choices[item].map((choice) => el("li", word(choice, item)))),
    el(
      "div.cards",
      gold && el("div.card", heading("Gold"), el("div.answer", gold)),
      reply("The swarm", together, item),
      reply(bestSeats ? `Best single, mean of ${bestSeats.length} samples` : "Best single", { answer: best.answer, mark: best.mark }, item),
      control && reply("Matched control", answered(control, item), item),
    ),
    why(item),
    byArm.get("swarm"),
    isLeftOut(item) &&
      el("p.notice", "This page had no room for this item's replies and steps. To see them, make it again with ", el("code", "swarmbench report"), " and this item's id as ", el("code", "--item"), "."),
    marked && section(`The ${rules.referee}'s marks`, el("div.cards", marked.map(refereed))),
    programCalls && section("The program's calls", el("div.card", relayed(programCalls))),
    alone(solo, item),
    steps(ownCalls, item),
    [...byArm].map(([arm, shown]) => arm !== "swarm" && folded(`Under ${arm}`, shown)),
    sideCalls.length > 0 &&
      folded(programCalls ? "The program under faults" : "Calls made only under faults or for comparison", steps(sideCalls, item)),
  ).childNodes;
}
