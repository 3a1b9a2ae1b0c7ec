"use strict";

const PAGE = 100;
const MOST_PAIRS = 250000;
const FILTERS = ["change", "rule", "repo", "path", "text"];
const OTHER_RULES = "(others)";
const CONTEXT = Number(document.body.dataset.context);
const form = document.querySelector("form");
const list = document.getElementById("list");
const verbs = new Map([...form.elements.change.options].map((it) => [it.value, it.dataset.verb]));
const rules = new Set([...form.elements.rule.options].map((it) => it.value));

const changes = [];
for (const block of document.querySelectorAll("script.changes")) {
  const { repo, link, files } = JSON.parse(block.textContent);
  let parsed;
  const sources = () => (parsed ??= JSON.parse(block.nextElementSibling.textContent));
  files.forEach(([path, rows], index) => {
    const file = { repo, link, path, source: () => sources()[index] };
    for (const [change, rule, line, column, severity, name, before, after] of rows) {
      changes.push({ file, change, rule, line, column, severity, name, before, after, text: null });
    }
  });
}

// Texts only ever become text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function holdsInOrder(text, pieces) {
  let from = 0;
  return pieces.every((piece) => {
    const at = text.indexOf(piece, from);
    from = at + piece.length;
    return at >= 0;
  });
}

function matching({ change, rule, repo, path, text }) {
  const pieces = path.trim().toLowerCase().split("*").filter(Boolean);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  let file, fileFits;
  return changes.filter((it) => {
    if (it.file !== file) {
      file = it.file;
      fileFits = (!repo || file.repo === repo) && holdsInOrder(file.path.toLowerCase(), pieces);
    }
    if (!fileFits || (change && it.change !== change)) return false;
    if (rule && (rules.has(it.rule) ? it.rule : OTHER_RULES) !== rule) return false;
    if (words.length) it.text ??= [it.rule, it.severity, it.name, it.before, it.after].join(" ").toLowerCase();
    return words.every((word) => it.text.includes(word));
  });
}

function place({ file, line, column }) {
  const label = line ? `line ${line}${column ? `:${column}` : ""}` : "";
  const steps = file.path.split("/");
  if (!file.link || !steps[0] || steps.includes("..")) return label && element("span", "quiet", label);
  const link = element("a", "", label || "file");
  link.href = file.link.replaceAll("{path}", steps.map(encodeURIComponent).join("/")).replaceAll("{line}", line || 1);
  return link;
}

// Two lists as runs: each has the items that only one has, and then one that they share.
function aligned(olds, news) {
  if (olds.length * news.length > MOST_PAIRS) return [{ went: olds, came: news }];
  const common = Array.from({ length: olds.length + 1 }, () => new Uint16Array(news.length + 1));
  for (let i = olds.length - 1; i >= 0; i--) {
    for (let j = news.length - 1; j >= 0; j--) {
      common[i][j] = olds[i] === news[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const runs = [{ went: [], came: [] }];
  for (let i = 0, j = 0; i < olds.length || j < news.length; ) {
    if (olds[i] === news[j]) {
      runs.at(-1).same = olds[i];
      runs.push({ went: [], came: [] });
      i++, j++;
    } else if (j === news.length || (i < olds.length && common[i + 1][j] >= common[i][j + 1])) {
      runs.at(-1).went.push(olds[i++]);
    } else {
      runs.at(-1).came.push(news[j++]);
    }
  }
  return runs;
}

// One line that became another, with the words that differ marked.
function reworded(...lines) {
  const runs = aligned(...lines.map((line) => line.match(/\w+|[^]/gu) ?? []));
  const pieces = (side) => runs.flatMap((run) => [run[side].length && element("mark", "", run[side].join("")), run.same]);
  return [element("del", "", ...pieces("went")), element("ins", "", ...pieces("came"))];
}

function sides({ before, after }) {
  const shown = element("pre", "sides");
  for (const { went, came, same } of aligned(...[before, after].map((it) => (it ? it.split("\n") : [])))) {
    if (went.length === came.length) {
      const pairs = went.map((line, at) => reworded(line, came[at]));
      shown.append(...pairs.map(([old]) => old), ...pairs.map(([, now]) => now));
    } else {
      shown.append(...went.map((line) => element("del", "", line)), ...came.map((line) => element("ins", "", line)));
    }
    if (same !== undefined) shown.append(element("span", "", same));
  }
  shown.normalize();
  return shown;
}

function source({ file, line }) {
  const lines = line && file.path && file.source();
  if (!lines) return null;
  if (typeof lines === "string") return element("p", "quiet", lines);
  const shown = element("pre", "lines");
  for (let number = line - CONTEXT; number <= line + CONTEXT; number++) {
    if (!(number in lines)) continue;
    shown.appendChild(element("span", number === line ? "at" : "", lines[number])).dataset.number = number;
  }
  return shown.firstChild ? shown : element("p", "quiet", "The file has no such line.");
}

function article(it) {
  const isPair = it.before && it.after;
  const heading = element(
    "p", "", element("span", "verdict", verbs.get(it.change)), " ", place(it), " ", element("b", "", it.rule), " ",
    it.severity && element("span", "quiet", it.severity), " ",
    !(isPair && it.after.includes(it.name)) && element("span", "message", it.name),
  );
  return element("article", it.change, heading, (it.before || it.after) && sides(it), source(it));
}

let found = [];
let page = 1;

function draw() {
  const pages = Math.max(1, Math.ceil(found.length / PAGE));
  page = Math.min(Math.max(1, page), pages);
  const start = (page - 1) * PAGE;
  const shown = found.slice(start, start + PAGE);
  const sections = [];
  shown.forEach((it, at) => {
    const [{ repo, path }, last] = [it.file, shown[at - 1]?.file];
    if (repo !== last?.repo || path !== last.path) {
      sections.push(element("section", "", element("h2", "", repo, " ", element("span", "", path))));
    }
    sections.at(-1).append(article(it));
  });
  list.replaceChildren(...sections);
  const [first, last, all] = [start + 1, start + shown.length, found.length].map((it) => it.toLocaleString("en"));
  form.querySelector("output").value = found.length ? `${first} to ${last} of ${all}` : "No change fits";
  form.elements.previous.disabled = page === 1;
  form.elements.next.disabled = page === pages;
}

const chosen = () => Object.fromEntries(FILTERS.map((name) => [name, form.elements[name].value]));

// The address holds the filters and the page, so that a view can be linked to.
function show(wanted) {
  page = wanted;
  draw();
  const state = Object.entries({ ...chosen(), page: page > 1 && page }).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(state)}`);
  scrollTo(0, 0);
}

function followAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const name of FILTERS) {
    const [field, value] = [form.elements[name], state.get(name) ?? ""];
    // A link to a rule that has no changes here must show none, and not all.
    if (field.options && ![...field.options].some((it) => it.value === value)) field.add(new Option(`${value} (0)`, value));
    field.value = value;
  }
  found = matching(chosen());
  page = parseInt(state.get("page"), 10) || 1;
  draw();
}

form.addEventListener("input", () => {
  found = matching(chosen());
  show(1);
});
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.previous.addEventListener("click", () => show(page - 1));
form.elements.next.addEventListener("click", () => show(page + 1));
addEventListener("hashchange", followAddress);
followAddress();
