// What a protocol recorded on one item, by the name of its step.

const bullets = (title, facts) => facts.length > 0 && [el("small", title), el("ul", facts.map((fact) => el("li", fact)))];
const outcomeWord = (wins, winners) => (!wins ? "" : winners > 1 ? "tied" : "won");

const hypothesis = ({ hypothesis, score, for: support, against, wins, ...criteria }, winners) =>
  el(
    wins ? "div.card.leading" : "div.card",
    heading(hypothesis, `${score} ${outcomeWord(wins, winners)}`),
    bar(score),
    outline(criteria),
    bullets("For", support),
    bullets("Against", against),
  );

function ranking({ confidence, hypotheses }) {
  const winners = hypotheses.filter((each) => each.wins).length;
  return section(
    `Competing hypotheses and their scores: ${confidence ? `confidence ${confidence}` : "no evidence, so no answer"}`,
    el("div.cards", hypotheses.map((each) => hypothesis(each, winners))),
  );
}

function hop({ active, transfer_to: target, payload, botched_call: botched, answer }, place, hops, item) {
  const unanswered = target && place === hops.length - 1;
  const ending = botched
    ? "Botched its call: it tried to hand over, but named no member or was cut off. The item ends with no answer."
    : unanswered
      ? "Nobody took it up, as the hops, the budget or the live members ran out. The item ends with no answer."
      : !target && (answer ? ["Gave the final answer:", said(spelledOut(answer, item))] : answer === null ? "Kept the item, but gave no readable answer." : "Kept the item.");
  return el(
    botched || unanswered ? "div.card.wrong" : target ? "div.card" : "div.card.leading",
    heading(target ? `${active} → ${target}` : active, `hop ${place + 1}`),
    said(payload),
    ending && el("div", ending),
  );
}

function claim({ route, status, converged, ...rest }) {
  const isLate = "answer" in rest && converged === undefined;
  const state = converged ? "reached the threshold" : isLate ? "too late to count" : status;
  return el(converged ? "div.card.leading" : "div.card", heading(route, state), outline(rest));
}

function pool({ claims, totals, threshold }, item) {
  const winners = totals.filter((each) => each.wins).length;
  const card = ({ answer, total, wins }) =>
    el(
      wins ? "div.card.leading" : "div.card",
      heading(spelledOut(answer, item), `${total} ${outcomeWord(wins, winners)}`),
      bar(Math.min(total / threshold, 1)),
    );
  const reached = claims.some((each) => each.converged) ? "reached" : "not reached";
  return [
    section(`Totals: the threshold of ${threshold} was ${reached}`, el("div.cards.tally", totals.map(card))),
    section("Routes, in the order claimed", el("div.cards", claims.map(claim))),
  ];
}

const checkpoint = ({ verdict, action, survivors, ...record }) =>
  el(
    action === "halt" ? "div.card.wrong" : "div.card.leading",
    heading(verdict, spaced(action)),
    `Survivors: ${survivors.map((state) => `${state.member} (${state.hash.slice(0, 8)})`).join(", ") || "none"}`,
    folded("The whole checkpoint", outline({ ...record, survivors })),
  );

const TRACES = new Map(
  Object.entries({
    ranking,
    handoffs: (hops, item) => section("Handoffs", el("div.steps", hops.map((each, place) => hop(each, place, hops, item)))),
    claims: pool,
    checkpoints: (sides) => section("Checkpoints", el("div.steps", sides.map(checkpoint))),
    state_hashes: (hashes) =>
      folded("State hashes", outline(Object.fromEntries(hashes.map((hash, round) => [`round ${round}`, hash])))),
  }),
);

const showTrace = ({ step, entry }, item) => TRACES.get(step)?.(entry, item) ?? section(spaced(step), outline(entry));
