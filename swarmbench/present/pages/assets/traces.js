// What a protocol recorded on one item, by the name of its step.

const heading = (title, aside) => el("div.line", el("b", title), el("span.mark", aside));
const bullets = (title, facts) => facts.length > 0 && [el("small", title), el("ul", facts.map((fact) => el("li", fact)))];

function hypothesis({ hypothesis, score, for: support, against, ...criteria }, leading) {
  const bar = el("div.bar");
  bar.style.setProperty("--filled", `${100 * score}%`);
  return el(
    leading ? "div.card.leading" : "div.card",
    heading(hypothesis, score),
    bar,
    outline(criteria),
    bullets("For", support),
    bullets("Against", against),
  );
}

const ranking = ({ confidence, hypotheses }) =>
  section(
    `Competing hypotheses and their scores: ${confidence ? `confidence ${confidence}` : "no evidence, so no answer"}`,
    el("div.cards", hypotheses.map((each, place) => hypothesis(each, confidence && place === 0))),
  );

const hop = ({ active, transfer_to: target, payload }, place) =>
  el("div.card", heading(target ? `${active} → ${target}` : active, `hop ${place + 1}`), said(payload));

const claim = ({ route, status, ...rest }) =>
  el(rest.converged ? "div.card.leading" : "div.card", heading(route, status), outline(rest));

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
    handoffs: (hops) => section("Handoffs", el("div.steps", hops.map(hop))),
    claims: (claims) => section("Routes, in the order claimed", el("div.cards", claims.map(claim))),
    checkpoints: (sides) => section("Checkpoints", el("div.steps", sides.map(checkpoint))),
    state_hashes: (hashes) =>
      folded("State hashes", outline(Object.fromEntries(hashes.map((hash, round) => [`round ${round}`, hash])))),
  }),
);

const showTrace = (step, entry) => TRACES.get(step)?.(entry) ?? section(spaced(step), outline(entry));
