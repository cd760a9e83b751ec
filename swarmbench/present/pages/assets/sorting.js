// A heading's button sorts its table: numbers from the highest and names from A, then the other way, then as it came.

const byName = new Intl.Collator("en", { numeric: true }).compare;

for (const table of document.querySelectorAll("table:has(.sort)")) {
  const [body] = table.tBodies;
  const rows = [...body.rows];
  for (const header of table.querySelectorAll("th:has(.sort)")) {
    const cell = (row) => row.cells[header.cellIndex];
    const isNumeric = "value" in cell(rows[0]).dataset;
    const turns = isNumeric ? ["descending", "ascending"] : ["ascending", "descending"];
    const name = (row) => cell(row).querySelector("a").textContent;
    const compare = isNumeric ? (a, b) => cell(a).dataset.value - cell(b).dataset.value : (a, b) => byName(name(a), name(b));
    header.querySelector(".sort").addEventListener("click", () => {
      const sign = (way) => (way === "ascending" ? 1 : -1);
      const sorted = (way) => (way ? [...rows].sort((a, b) => sign(way) * compare(a, b)) : rows);
      const changesNothing = (way) => sorted(way).every((row, place) => row === body.rows[place]);
      const later = turns.slice(turns.indexOf(header.getAttribute("aria-sort")) + 1);
      const way = later.find((each) => !changesNothing(each));
      for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
      if (way) header.setAttribute("aria-sort", way);
      body.append(...sorted(way));
    });
  }
}
