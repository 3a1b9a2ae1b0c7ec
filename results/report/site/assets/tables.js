"use strict";

function sortBy(table, heading) {
  const numeric = [...table.tBodies[0].rows].some((row) => row.cells[heading.cellIndex].dataset.order);
  const was = heading.getAttribute("aria-sort");
  const ascending = was ? was === "descending" : !heading.classList.contains("number");
  const sign = ascending ? 1 : -1;
  const compare = (...rows) => {
    const [a, b] = rows.map((row) => row.cells[heading.cellIndex]);
    if (!numeric) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    // What was not measured goes last in either direction.
    const [x, y] = [a.dataset.order, b.dataset.order];
    return x && y ? sign * (x - y) : !x - !y;
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

function filterBy(table, query, output) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const rows = [...table.tBodies[0].rows];
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  output.value = words.length ? `${rows.filter((row) => !row.hidden).length} of ${output.defaultValue}` : output.defaultValue;
  // The totals are of every row.
  if (table.tFoot) table.tFoot.hidden = words.length > 0;
}

for (const grid of document.querySelectorAll(".grid")) {
  const [table, input, output] = ["table", "input", "output"].map((it) => grid.querySelector(it));
  input.addEventListener("input", () => filterBy(table, input.value, output));
  for (const heading of table.tHead.rows[0].cells) {
    heading.addEventListener("click", () => sortBy(table, heading));
  }
}

function openTarget() {
  document.querySelector("details:target")?.setAttribute("open", "");
}
addEventListener("hashchange", openTarget);
addEventListener("load", openTarget);
