// ---- The grid of engines and cases ----

const MARKS = { AC: "", MISSING: "?", SKIPPED: "-" };
const HUES = { AC: "good", TLE: "caution", SKIPPED: "faint", MISSING: "faint" };
const NARROW_FROM = 120;

// A pass is pale when it is quick, and full green at the time limit.
function gridCell(c) {
  const cell = document.createElement("i");
  if (!c) return cell;
  const heat = c.verdict === "AC" && c.limit ? Math.min(4, Math.floor(5 * Math.sqrt((c.cpu[0] ?? 0) / c.limit))) : 4;
  cell.className = `${HUES[c.verdict] ?? "bad"} heat${heat}`;
  cell.textContent = MARKS[c.verdict] ?? c.verdict[0];
  cell.job = c;
  return cell;
}

const describeJob = (c) => `${c.verdict} ${c.engine} on ${c.id}${c.cpu[1] && `, ${c.cpu[1]}`}${c.value ? `, value ${c.value[1]}` : ""}`;

function openJob(c) {
  const dialog = make("dialog", {}, make("h2", { class: tone(c.verdict) }, describeJob(c)), make("p", {}, c.message));
  const close = make("form", { method: "dialog" }, make("button", {}, "Close"));
  dialog.append(...(c.detail ? explanation(c.detail).filter(Boolean) : []), close);
  dialog.onclose = () => dialog.remove();
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  document.body.appendChild(dialog).showModal();
}

function gridRow(row, ids, jobs) {
  const mark = make("b", { class: { ok: "good", FAIL: "bad" }[row.check_mark] ?? "faint" }, row.check_mark);
  const figures = make("span", { class: "faint", title: row.points ?? "" }, `${row.score} ${row.time}`);
  const label = make("div", { class: "engine" }, mark, make("span", { class: "name", title: row.engine }, row.name), make("b", { class: tone(row.verdict) }, row.verdict), figures);
  const cells = make("div", { class: "cells", style: `--count: ${ids.length}` });
  for (const id of ids) cells.append(gridCell(jobs.get(id)));
  return make("div", { class: "row" }, label, cells);
}

function subtaskCell({ text, verdict, time, is_partial, unmet }) {
  const hue = is_partial ? "caution" : verdict ? (HUES[verdict] ?? "bad") : "faint";
  const figures = make("small", { class: "faint" }, time);
  return make("td", { class: unmet ? `${hue} unmet` : hue, title: unmet ?? "" }, make("b", {}, unmet ? `${text} !` : text), figures);
}

function subtaskTable(subtasks, rows) {
  const heading = ({ name, points }) => make("th", {}, name, make("small", { class: "faint" }, points ? `of ${points}` : ""));
  const line = (row) => make("tr", {}, make("th", { scope: "row", title: row.engine }, row.name), ...row.subtasks.map(subtaskCell), make("th", {}, row.score));
  const head = make("thead", {}, make("tr", {}, make("th", {}, "solution"), ...subtasks.map(heading), make("th", {}, "total")));
  return make("div", { class: "scroll" }, make("table", { class: "subtasks" }, head, make("tbody", {}, ...rows.map(line))));
}

function drawGrids() {
  const jobsByEngine = new Map(grids.flatMap((grid) => grid.rows).map((row) => [row.engine, new Map()]));
  for (const c of cases) jobsByEngine.get(c.engine)?.set(c.id, c);
  for (const { title, remarks, cases: ids, subtasks, rows } of grids) {
    const body = make("div", { class: ids.length < NARROW_FROM ? "grid" : "grid narrow" }, ...rows.map((row) => gridRow(row, ids, jobsByEngine.get(row.engine))));
    const unmet = rows.filter((row) => row.unmet_expectation).map((row) => make("p", { class: "bad" }, `${row.name}: ${row.unmet_expectation}`));
    byId("grids").append(make("section", {}, title && make("h2", {}, title), subtasks.length ? subtaskTable(subtasks, rows) : null, body, ...unmet, ...remarks.map((line) => make("p", {}, line))));
  }
  if (grids.length > 0) byId("grids").append(make("p", { class: "faint" }, "A darker green is nearer the time limit. Click a cell to open it."));
  byId("grids").onmouseover = ({ target }) => target.job && (target.title = describeJob(target.job));
  byId("grids").onclick = ({ target }) => target.job && openJob(target.job);
}

drawGrids();
