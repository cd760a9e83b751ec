// Reading the data that pages/replay.py writes. An item is its place among the measured ones.

const data = JSON.parse(document.getElementById("replay-data").textContent);
const [swarm, ...others] = data.arms;
const members = others.filter((arm) => arm.role === "member");
const samples = new Map(data.samples); // the seats of each model that has several
const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];

const isLeftOut = (item) => data.details[item] === 1;
const detailsOf = (item) => (isLeftOut(item) ? {} : data.details[item] || {});
const word = (place, item) => detailsOf(item).whole?.[place] ?? data.words[place];
const markOf = (arm, item) => data.marks[arm.mark[item]];
const toneOf = (mark = "") => (mark === "right" || mark === "wrong" ? `.${mark}` : mark.startsWith("scores") ? ".partial" : "");
const repeatOf = (item) => (item % data.repeats) + 1;
/** An item counts once, however many of its repeats are listed. */
const countItems = (items) => (data.repeats > 1 ? new Set(items.map((item) => data.ids[item])).size : items.length);

/** The places of an arm's answers: several if they tie. */
const answersOf = (arm, item) => [arm.answer?.[item]].flat().filter(Boolean);

function spelledOut(answer, item) {
  const choice = data.lettered && data.choices[item][LETTERS.indexOf(answer)];
  return choice ? `${answer}. ${word(choice, item)}` : answer;
}
