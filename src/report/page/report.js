"use strict";
const { cases, grids, tables, additions, logs } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

const ROWS_AT_ONCE = 200;

// Strings among the children become text nodes, so no case's text is ever parsed as markup.
function make(tag, attributes, ...children) {
  const isDrawing = ["svg", "line", "circle", "text", "title", "g"].includes(tag);
  const node = isDrawing ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

const TONES = { AC: "good", known: "caution", flaky: "caution", expected: "expected", SKIPPED: "faint", MISSING: "caution", INVALID: "caution", JE: "caution", fixed: "good", added: "faint" };
const verdictText = (c) => `${c.reused ? "reused " : ""}${c.flaky ? "flaky " : c.known ? "known " : c.foreseen ? "expected " : ""}${c.verdict}`;
// A feature's script may replace each function that is declared by `let`, and change `columns` and `plots`.
let outcome = verdictText;
let figuresOf = () => null;
// The first word says how it went, as in "slower by wall time" or "base WA".
const tone = (words) => TONES[words.replace(/^reused /, "").split(" ")[0]] ?? "bad";
const urgency = (c) => ["bad", "caution", "expected", "good", "faint"].indexOf(tone(outcome(c)));

// ---- Table ----

const textColumn = (title, text) => ({ title, text, key: text });
const figureColumn = (title, pair) => ({ title, text: (c) => pair(c)?.[1] ?? "", key: (c) => pair(c)?.[0] ?? -Number.MAX_VALUE, isFigure: true });
// A phone leaves the minor columns out.
const minor = (column) => ({ ...column, isMinor: true });
const look = (column) => `${column.isFigure ? "figure" : ""}${column.isMinor ? " minor" : ""}`;
// Windows gives a short case no CPU time.
const timeOf = (c) => (c.cpu[0] === null ? c.wall : c.cpu);
const shareOfLimit = (c) => {
  const [[time], limit] = [timeOf(c), c.limit];
  return time !== null && limit ? [time / limit, time < limit / 100 ? "<1%" : `${Math.round((100 * time) / limit)}%`] : null;
};
const columns = [
  { title: "Verdict", text: (c) => outcome(c), key: (c) => urgency(c) + outcome(c), isToned: true },
  textColumn("Case", (c) => c.id),
  ...(cases.some((c) => c.since) ? [{ ...textColumn("Since baseline", (c) => c.since ?? ""), isToned: true }] : []),
  { ...textColumn("Engine", (c) => c.engine), isMinor: grids.length === 0 },
  minor(figureColumn("Wall", (c) => c.wall)),
  figureColumn("CPU", (c) => c.cpu),
  figureColumn("Of limit", shareOfLimit),
  ...(cases.some((c) => c.value) ? [figureColumn("Value", (c) => c.value)] : []),
  minor(figureColumn("Memory", (c) => c.memory)),
  minor(figureColumn("Input", (c) => c.size)),
];
const view = { only: null, column: columns[0], direction: 1, rows: ROWS_AT_ONCE };
const dots = new Map();
// Each is called with the test that a case must pass, or with null where all are shown.
const onFilter = [];
const collator = new Intl.Collator("en", { numeric: true });

function diff({ rows, hidden_lines, hint }, title) {
  const digits = Math.max(...rows.map((row) => String(row.line).length));
  const block = make("pre", {}, title, make("span", { class: "good" }, "- expected  "), make("span", { class: "bad" }, "+ got\n"));
  for (const row of rows) {
    const [sign, colour] = { expected: ["-", "good"], actual: ["+", "bad"] }[row.kind] ?? [" ", "faint"];
    const gutter = `${(row.kind === "gap" ? "⋮" : String(row.line)).padStart(digits)} ${sign} `;
    block.append(make("span", { class: colour }, gutter, ...row.spans.map((span) => (span.changed ? make("mark", {}, span.text) : span.text)), "\n"));
  }
  block.append(hidden_lines ? `${hidden_lines} more differing lines not shown\n` : "", hint ? `hint: ${hint}` : "");
  return block;
}

function explanation({ mismatch, stderr_mismatch, files, stderr, dialogue, evidence, rerun }) {
  const { input = [], output = [], hint, source_line } = evidence ?? {};
  const quote = (title, lines) => lines.length > 0 && make("pre", {}, make("span", { class: "faint" }, `${title}:\n`), lines.join("\n"));
  const diffs = [mismatch && diff(mismatch), stderr_mismatch && diff(stderr_mismatch, "stderr:  ")];
  const ofFiles = files.map(({ path, message, mismatch }) => (mismatch ? diff(mismatch, `${path} ${message}\n`) : make("pre", {}, `${path} ${message}`)));
  return [...diffs, ...ofFiles, source_line && quote(source_line.place, [source_line.code]), quote("end of the dialogue", dialogue), quote("input", input), quote("output", output), quote("stderr", stderr), hint && make("p", {}, `hint: ${hint}`), rerun && copyable(rerun)];
}

// Selecting the command also serves where the clipboard is refused.
function copyable(command) {
  const text = make("code", {}, command);
  const button = make("button", { class: "copy" }, "Copy");
  button.onclick = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(() => (button.textContent = "Copied"), () => {});
  };
  return make("pre", {}, button, " ", text);
}

let describeJob = (c) => `${outcome(c)}${c.since ? ` (${c.since})` : ""} ${c.engine} on ${c.id}${timeOf(c)[1] && `, ${timeOf(c)[1]}`}${c.value ? `, value ${c.value[1]}` : ""}`;

function openJob(c) {
  const figures = figuresOf(c) && make("p", {}, figuresOf(c));
  const log = c.verdict === "CE" && Object.hasOwn(logs, c.engine) && make("pre", {}, logs[c.engine].join("\n"));
  const close = make("form", { method: "dialog" }, make("button", {}, "Close"));
  const heading = make("h2", { class: tone(outcome(c)) }, describeJob(c));
  const dialog = make("dialog", {}, heading, figures, make("p", {}, c.message), log, ...(c.detail ? explanation(c.detail) : []), close);
  dialog.onclose = () => dialog.remove();
  // The second click of a double one lands on the dialog that the first has opened.
  dialog.onclick = (event) => event.target === dialog && event.detail < 2 && dialog.close();
  document.body.appendChild(dialog).showModal();
}

// A verdict's name means that verdict, and not every message with those letters in it.
let outcomes;
function matcher() {
  const wanted = byId("filter").value.trim().toLowerCase();
  const hasText = outcomes.has(wanted) ? (c) => [outcome(c), c.verdict].some((word) => word.toLowerCase() === wanted) : (c) => `${c.id} ${c.engine} ${c.message} ${c.since ?? ""}`.toLowerCase().includes(wanted);
  return (c) => (!view.only || outcome(c) === view.only || c.since === view.only) && hasText(c);
}

function detailRow(c, isOpen) {
  const parts = explanation(c.detail);
  const details = make("details", isOpen ? { open: "" } : {}, make("summary", {}, c.message), ...parts);
  return make("tr", { class: "detail" }, make("td", {}), make("td", { colspan: columns.length - 1 }, details));
}

function drawTable() {
  const matches = matcher();
  for (const [dot, c] of dots) dot.style.display = matches(c) ? "" : "none";
  const isFiltered = Boolean(view.only || byId("filter").value.trim());
  onFilter.forEach((apply) => apply(isFiltered ? matches : null));
  const { key, isFigure } = view.column;
  const shown = cases.filter(matches).sort((a, b) => view.direction * (isFigure ? key(a) - key(b) : collator.compare(key(a), key(b))));
  const cell = (c, column) => make("td", { class: column.isToned ? tone(column.text(c)) : look(column) }, column.text(c));
  const rowsOf = (c, at) => [make("tr", { class: "case" }, ...columns.map((column) => cell(c, column))), ...(c.detail ? [detailRow(c, at < 5 && !c.known && !c.foreseen)] : [])];
  byId("cases").replaceChildren(...shown.slice(0, view.rows).flatMap(rowsOf));
  byId("count").textContent = `${shown.length} of ${cases.length} cases`;
  byId("more").hidden = shown.length <= view.rows;
  columns.forEach((column) => column.heading.setAttribute("aria-sort", column !== view.column ? "none" : view.direction > 0 ? "ascending" : "descending"));
  byId("overview").querySelectorAll("button").forEach((button) => button.setAttribute("aria-pressed", button.value === view.only));
}

function change(changes) {
  Object.assign(view, { rows: ROWS_AT_ONCE }, changes);
  drawTable();
}

function drawControls() {
  const tally = (words) => words.reduce((counts, word) => counts.set(word, (counts.get(word) ?? 0) + 1), new Map());
  const counts = tally(cases.map(outcome));
  const bar = byId("overview").appendChild(make("div", { class: "share" }));
  for (const [word, count] of counts) bar.append(make("span", { class: tone(word), style: `flex: ${count}` }));
  for (const [word, count] of [...counts, ...tally(cases.flatMap((c) => c.since ?? []))]) {
    const button = byId("overview").appendChild(make("button", { class: tone(word), value: word }, `${count} ${word}`));
    button.onclick = () => change({ only: view.only === word ? null : word });
  }
  for (const column of columns) {
    const button = make("button", {}, column.title);
    button.onclick = () => change({ column, direction: view.column === column ? -view.direction : column.isFigure ? -1 : 1 });
    column.heading = byId("headings").appendChild(make("th", { class: look(column) }, button));
  }
  byId("filter").oninput = () => change({});
  byId("more").onclick = () => change({ rows: view.rows + 5 * ROWS_AT_ONCE });
}

// ---- Plots ----

const BOX = { left: 56, right: 440, top: 16, bottom: 196 };
const inUnits = (units) => (value) => {
  const step = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(value) / 3 + 1e-9)));
  return `${Number((value / 1000 ** step).toPrecision(3))} ${units[step]}`;
};
const asTime = inUnits(["ns", "µs", "ms", "s"]);
const asSize = inUnits(["B", "kB", "MB", "GB"]);
const asRatio = (value) => `${Number(value.toPrecision(3))}×`;

function logAxis(values, from, to, label) {
  const logs = values.map(Math.log10);
  const [least, most] = [logs.reduce((a, b) => Math.min(a, b)), logs.reduce((a, b) => Math.max(a, b))];
  const slack = Math.max(0.02, (most - least) * 0.06);
  const [low, high] = [least - slack, most + slack];
  const powers = Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, at) => 10 ** (Math.ceil(low) + at));
  const evenly = [0.1, 0.5, 0.9].map((part) => Number((10 ** (low + part * (high - low))).toPrecision(high - low < 0.3 ? 3 : 2)));
  return { at: (value) => from + ((Math.log10(value) - low) / (high - low)) * (to - from), ticks: powers.length > 1 ? powers : evenly, label };
}

const orderAxis = (count) => ({ at: (index) => BOX.left + ((index + 0.5) / count) * (BOX.right - BOX.left), ticks: [], title: "cases, in order" });

// Each point has a case, x, y, a tip and perhaps a range; each guide is a value and its label.
function plot(title, points, guides, label, xAxis) {
  if (points.length === 0) return;
  const y = logAxis([...points.flatMap((p) => [p.y, ...(p.range ?? []), p.threshold ?? p.y]), ...guides.map(([value]) => value)], BOX.bottom, BOX.top, label);
  const x = xAxis(points);
  const svg = make("svg", { viewBox: "0 0 452 222", role: "img", "aria-label": title });
  const across = (value, look) => make("line", { class: look, x1: BOX.left, x2: BOX.right, y1: y.at(value), y2: y.at(value) });
  const caption = (left, top, anchor, text, look = "faint") => make("text", { class: look, x: left, y: top, "text-anchor": anchor }, text);
  for (const tick of y.ticks) svg.append(across(tick, "rule"), caption(BOX.left - 6, y.at(tick) + 4, "end", y.label(tick)));
  for (const tick of x.ticks) svg.append(caption(x.at(tick), 214, "middle", x.label(tick)));
  if (x.title) svg.append(caption((BOX.left + BOX.right) / 2, 214, "middle", x.title));
  for (const p of points.sort((a, b) => urgency(b.c) - urgency(a.c))) {
    const range = p.range && make("line", { x1: x.at(p.x), x2: x.at(p.x), y1: y.at(p.range[0]), y2: y.at(p.range[1]) });
    const dot = make("circle", { cx: x.at(p.x), cy: y.at(p.y), r: points.length > 500 && !p.c.detail ? 1.2 : 3 });
    const group = svg.appendChild(make("g", { class: tone(outcome(p.c)) }, range, dot, make("title", {}, `${p.c.id}: ${p.tip}`)));
    if (p.threshold) svg.append(make("line", { class: "caution", x1: x.at(p.x) - 6, x2: x.at(p.x) + 6, y1: y.at(p.threshold), y2: y.at(p.threshold) }));
    group.onclick = () => openJob(p.c);
    dots.set(group, p.c);
  }
  for (const [value, text] of guides) svg.append(across(value, "dashed caution"), caption(BOX.right, Math.max(11, y.at(value) - 4), "end", text, "caution label"));
  byId("plots").append(make("figure", {}, make("figcaption", {}, title), svg));
}

const inOrder = () => orderAxis(cases.length);
const plots = [plotTimes];

function plotTimes() {
  const times = cases.map((c, x) => ({ c, x, y: timeOf(c)[0], tip: timeOf(c)[1] })).filter((p) => p.y > 0);
  const limits = [...new Set(cases.map((c) => c.limit).filter(Boolean))].map((limit) => [limit, `limit ${asTime(limit)}`]);
  plot("Time per case, against the limit", times, limits, asTime, inOrder);
  const sized = times.filter((p) => p.c.size[0] > 0).map((p) => ({ ...p, x: p.c.size[0] }));
  plot("Time against input size", sized, [], asTime, (points) => logAxis(points.map((p) => p.x), BOX.left, BOX.right, asSize));
}

function tableOfCells({ title, columns, rows, legend }) {
  const small = (text) => text && make("small", { class: "faint" }, text);
  const side = (at) => (columns[at][2] ? " figure" : "");
  const cell = ({ text, look, detail, tip }, at) =>
    at === 0 ? make("th", { scope: "row" }, text) : make("td", { class: (look ?? "") + side(at), title: tip ?? "" }, make("b", {}, text), small(detail));
  const head = make("thead", {}, make("tr", {}, ...columns.map(([heading, subheading], at) => make("th", { class: side(at) }, heading, small(subheading)))));
  const table = make("table", { class: "cells" }, head, make("tbody", {}, ...rows.map((cells) => make("tr", {}, ...cells.map(cell)))));
  return make("div", { class: "scroll" }, title && make("h2", {}, title), table, legend && make("p", { class: "faint" }, legend));
}

function start(scripts) {
  scripts.forEach((script, at) => script(additions[at]));
  outcomes = new Set([...cases.map(outcome), "AC", "WA", "TLE", "MLE", "OLE", "RE", "CE", "JE"].map((word) => word.toLowerCase()));
  drawControls();
  drawTable();
  // Going back to the page restores the filter's text, after this script has run.
  addEventListener("pageshow", () => setTimeout(drawTable));
  // With many engines the grid shows the times, and a dot for each job would only be a cloud.
  if (grids.length === 0) plots.forEach((draw) => draw());
  drawGrids();
  byId("plots").before(...tables.map(tableOfCells));
}
