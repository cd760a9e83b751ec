// Why the swarm's answer won. The winners are the artefact's: this only lays out what stood behind each answer.

const { rules } = data;
const passedByGate = new Set(rules.gate?.items);
const overBudget = new Set(rules.over_budget);
const figure = (number) => String(Number(number.toPrecision(4)));

function tally(item) {
  const { support } = rules;
  const strength = (arm, seat) => support && (support.weights?.[seat] ?? arm[support.name]?.[item] ?? 0);
  const cast = grouped(members.map((arm, seat) => [(arm.ballot ?? arm.answer)[item], [arm.member, strength(arm, seat)]]));
  const winners = answersOf(swarm, item);
  const noun = rules.judge ? "proposal" : "ballot";
  const totalOf = (voters) => {
    const strengths = voters.map(([, each]) => (support ? each : 1));
    return support?.highest ? Math.max(...strengths) : strengths.reduce((sum, each) => sum + each);
  };
  const counts = cast
    .filter(([answer]) => answer)
    .map(([answer, voters]) => ({ answer, voters, total: totalOf(voters), wins: winners.includes(answer) }))
    .sort((a, b) => b.wins - a.wins || b.total - a.total);
  const full = support ? Math.max(...counts.map((each) => each.total)) : members.length;
  const card = ({ answer, voters, total, wins }) =>
    el(
      wins ? "div.card.leading" : "div.card",
      heading(
        spelledOut(data.words[answer], item),
        [support ? `${support.name} ${figure(total)}` : counted(total, noun), outcomeWord(wins, winners.length)].filter(Boolean).join(", "),
      ),
      bar(full > 0 ? Math.max(total / full, 0) : 0),
      el("small", voters.map(([member, each]) => (support ? `${member} (${figure(each)})` : member)).join(", ")),
    );
  const silent = (cast.find(([answer]) => !answer)?.[1] ?? []).map(([member]) => member).filter((name) => name !== rules.judge);
  const ruling = winners.length ? "It gave an answer that nobody proposed." : "It gave no answer that counts.";
  return [
    rules.judge && !counts.some((each) => each.wins) && el("p", ruling),
    el("div.cards.tally", counts.map(card)),
    silent.length > 0 && el("small", `No ${noun}: ${silent.join(", ")}`),
  ];
}

function why(item) {
  const winners = answersOf(swarm, item).length;
  const sentences = passedByGate.has(item)
    ? [rules.gate.passed]
    : [
        rules.gate?.admitted,
        rules.words,
        overBudget.has(item) && "The budget ran out on this item, so some calls were not made.",
        winners > 1 && `${winners} answers tied, so the item scores their mean.`,
      ];
  const title = winners > 1 ? "Why it tied" : winners ? "Why this answer won" : markOf(swarm, item).startsWith("no answer") ? "Why there was no answer" : "How it was decided";
  const shown = section(
    title,
    el("p", sentences.filter(Boolean).join(" ")),
    rules.has_ballots && !passedByGate.has(item) && tally(item),
  );
  return Object.assign(shown, { id: "why" });
}

const refereed = ({ of, answer, score, mark, text }) =>
  el(`div.card${toneOf(mark)}`, heading(of.join(", "), `marked ${score}`), el("small", answer), said(text));
