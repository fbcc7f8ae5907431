// ---- The grid of engines and cases ----

const MARKS = { AC: "", MISSING: "?", SKIPPED: "-" };
const HUES = { AC: "good", TLE: "caution", SKIPPED: "faint", MISSING: "faint" };
const hue = (verdict) => HUES[verdict] ?? "bad";
const WIDE_UP_TO = 12;
const NARROW_FROM = 120;
// A first click sorts in the direction given here.
const ORDERS = [
  { title: "Engine", look: "name", direction: 1, compare: (a, b) => collator.compare(a.name, b.name) },
  { title: "Verdict", look: "verdict", direction: 1, compare: (a, b) => collator.compare(rowOutcome(a), rowOutcome(b)) },
  { title: "Score", look: "score", direction: -1, compare: (a, b) => a.rank - b.rank },
  { title: "Time", look: "time", direction: -1, compare: (a, b) => (a.time[0] ?? -1) - (b.time[0] ?? -1) },
];

const NAME_ROOM = 44;
const CASE_ROOM = 16;

let cellLegend = "A stronger green is nearer the time limit.";
let cellLook = (c) => ({
  hue: c.foreseen ? "expected" : c.known ? "caution" : hue(c.verdict),
  heat: c.verdict === "AC" && c.limit ? Math.min(4, Math.floor(5 * Math.sqrt((timeOf(c)[0] ?? 0) / c.limit))) : 4,
  mark: MARKS[c.verdict] ?? c.verdict[0],
});
let rowOutcome = (row) => row.verdict;

// Returns a function that cuts one of these names to so many letters, and keeps the place where it first differs from the most alike.
function cutter(names) {
  const sorted = [...new Set(names)].sort().map((name) => [...name]);
  const shared = (letters, other = []) => (letters.findIndex((letter, at) => letter !== other[at]) + 1 || letters.length) - 1;
  const places = new Map(sorted.map((letters, at) => [letters.join(""), Math.max(shared(letters, sorted[at - 1]), shared(letters, sorted[at + 1]))]));
  return (name, room) => {
    const [letters, place, lead] = [[...name], places.get(name), Math.floor(room / 5)];
    const part = (start, count) => (letters.length <= start + count ? letters.slice(start) : [...letters.slice(start, start + count - 1), "…"]).join("");
    if (letters.length <= room || place < room - 4) return part(0, room);
    const rest = room - lead - 1;
    return `${letters.slice(0, lead).join("")}…${part(Math.min(letters.length - rest, place - Math.floor(rest / 3)), rest)}`;
  };
}

function gridCell(c) {
  const cell = document.createElement("i");
  if (!c) return cell;
  const { hue, heat, mark } = cellLook(c);
  cell.className = `${hue} heat${heat}${c.since && c.since !== "added" ? " changed" : ""}`;
  cell.textContent = mark;
  cell.job = c;
  return cell;
}

function gridRow(row, ids, jobs, cut) {
  const mark = make("b", { class: `mark ${{ ok: "good", FAIL: "bad" }[row.check_mark] ?? "faint"}` }, row.check_mark);
  const isExpected = row.check_mark === "ok" && row.verdict !== "AC";
  const label = make(
    "div",
    { class: "engine" },
    mark,
    make("span", { class: "name", title: row.note ? `${row.engine}: ${row.note}` : row.engine }, cut(row.name, matchMedia("(max-width: 40rem)").matches ? Infinity : NAME_ROOM)),
    make("b", { class: `verdict ${isExpected ? "expected" : tone(rowOutcome(row))}` }, rowOutcome(row)),
    make("span", { class: "score", title: row.score_tip ?? "" }, row.score || `${row.passed}`),
    make("span", { class: "time faint" }, row.time[1]),
  );
  const cells = make("div", { class: "cells" });
  for (const id of ids) cells.append(gridCell(jobs.get(id)));
  return Object.assign(make("div", { class: "row" }, label, cells), { row });
}

// Neighbouring cases of one folder share a heading, and where there is room each has its own.
function caseHeadings(headings, cellWidth) {
  const folders = [];
  for (const heading of headings) {
    const name = heading.slice(0, Math.max(0, heading.lastIndexOf("/")));
    if (folders.at(-1)?.name === name) folders.at(-1).count++;
    else folders.push({ name, count: 1 });
  }
  const fileOf = (heading) => heading.slice(heading.lastIndexOf("/") + 1);
  const [cutFolder, cutFile] = [cutter(folders.map(({ name }) => name)), cutter(headings.map(fileOf))];
  const folder = ({ name, count }) => make("span", { title: name, style: `width: ${count * cellWidth}px` }, cutFolder(name, Math.max(8, Math.floor((count * cellWidth) / 7))));
  const own = (heading) => make("span", { title: heading }, cutFile(fileOf(heading), CASE_ROOM));
  const names = headings.length < NARROW_FROM && make("div", { class: "cases" }, ...headings.map(own));
  return make("div", {}, folders.some(({ name }) => name) && make("div", { class: "folders" }, ...folders.map(folder)), names);
}

function sortButtons(body, hasScores) {
  const label = make("div", { class: "engine" }, make("b", { class: "mark" }));
  for (const { title, look, direction: first, compare } of ORDERS) {
    const button = label.appendChild(make("button", { class: look }, look === "score" && !hasScores ? "Passes" : title));
    button.onclick = () => {
      const direction = button.dataset.direction ? -button.dataset.direction : first;
      label.querySelectorAll("button").forEach((other) => delete other.dataset.direction);
      button.dataset.direction = direction;
      body.append(...[...body.children].sort((a, b) => direction * compare(a.row, b.row)));
    };
  }
  return label;
}

// One cell of a grid is in the order of tabs, and the arrows move on from there.
function focusCell(body, cell, takesFocus) {
  body.querySelector("[tabindex]")?.removeAttribute("tabindex");
  if (!cell) return;
  cell.tabIndex = 0;
  cell.setAttribute("role", "button");
  cell.setAttribute("aria-label", cell.job ? describeJob(cell.job) : "not run");
  if (takesFocus) cell.focus();
}

// The browser takes a cell for seen though the sticky names or headings lie over it.
function uncover(cell, head) {
  const [label, cells] = cell.closest(".row").children;
  const left = cells.offsetTop < label.offsetTop + label.offsetHeight ? label.offsetWidth : 0;
  head.parentNode.style.scrollPadding = `${head.offsetHeight}px 0 0 ${left}px`;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function pressGridKey(event, body) {
  const { target: cell, key } = event;
  const rows = [...body.children].filter((row) => !row.hidden).map((row) => row.lastChild.children);
  const [row, column] = [rows.indexOf(cell.parentNode.children), [...cell.parentNode.children].indexOf(cell)];
  const move = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[key];
  if (event.altKey || event.ctrlKey || event.metaKey || !(move || key === "Enter" || key === " ")) return;
  event.preventDefault();
  if (move) focusCell(body, rows[row + move[0]]?.[column + move[1]] ?? cell, true);
  else if (cell.job) openJob(cell.job);
}

// A row with no match is hidden. In the others, the cells that do not match are dimmed.
function filterGrid(body, matches) {
  if (!matches && !body.isFiltered) return;
  body.isFiltered = Boolean(matches);
  for (const row of body.children) {
    const cells = [...row.lastChild.children];
    const isMatch = cells.map((cell) => !matches || Boolean(cell.job && matches(cell.job)));
    cells.forEach((cell, at) => cell.classList.toggle("dim", !isMatch[at]));
    row.hidden = !isMatch.includes(true);
  }
  focusCell(body, body.querySelector(".row:not([hidden]) i:not(.dim)"), false);
}

function grid({ cases: ids, headings, rows }, jobsByEngine) {
  const cut = cutter(rows.map((row) => row.name));
  const cellWidth = ids.length <= WIDE_UP_TO ? 28 : ids.length < NARROW_FROM ? 18 : 6;
  const body = make("div", { class: "rows" }, ...rows.map((row) => gridRow(row, ids, jobsByEngine.get(row.engine), cut)));
  const widest = (text) => rows.reduce((most, row) => Math.max(most, text(row).length), 0);
  const head = make("div", { class: "row head" }, sortButtons(body, widest((row) => row.score) > 0), caseHeadings(headings, cellWidth));
  const widths = `--cell: ${cellWidth}px; --count: ${ids.length}; --verdict: ${widest(rowOutcome)}; --mark: ${widest((row) => row.check_mark)}; --name: ${widest((row) => row.name)}; --score: ${widest((row) => row.score)}`;
  body.onkeydown = (event) => pressGridKey(event, body);
  body.addEventListener("focusin", ({ target }) => uncover(target, head));
  onFilter.push((matches) => filterGrid(body, matches));
  focusCell(body, body.querySelector("i"), false);
  return make("div", { class: ids.length < NARROW_FROM ? "grid" : "grid narrow", style: widths }, head, body);
}

function drawGrids() {
  const jobsByEngine = new Map(grids.flatMap((grid) => grid.rows).map((row) => [row.engine, new Map()]));
  for (const c of cases) jobsByEngine.get(c.engine)?.set(c.id, c);
  for (const board of grids) {
    const { title, remarks, table, rows } = board;
    const body = grid(board, jobsByEngine);
    const unmet = rows.filter((row) => row.complaint).map((row) => make("p", { class: "bad" }, `${row.name}: ${row.complaint}`));
    byId("grids").append(make("section", {}, title && make("h2", {}, title), table && tableOfCells(table), body, ...unmet, ...remarks.map((line) => make("p", {}, line))));
  }
  if (grids.length > 0) byId("grids").append(make("p", { class: "faint" }, `${cellLegend}${cases.some((c) => c.since) ? " A ringed cell has changed since the baseline." : ""} Open a cell with a click, or with the arrows and Enter.`));
  byId("grids").onmouseover = ({ target }) => target.job && (target.title = describeJob(target.job));
  byId("grids").onclick = ({ target }) => target.job && openJob(target.job);
}
