"use strict";
const { look, rows, columns, frames } = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const [canvas, slider] = [byId("picture"), byId("slider")];
const pen = canvas.getContext("2d");
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const cells = new Int32Array(rows * columns);
const BOARD_ROWS = 40;
let current = -1;
let timer = null;
let pointer = null;
let placeAt = null;
// The first row shown, once the user has chosen one for this frame. Until then the view follows the stone.
let chosenTop = null;

function forEachChange({ changes }, visit) {
  for (let pair = 0, at = 0; pair < changes.length; pair += 2) visit((at += changes[pair]), changes[pair + 1]);
}

// Frames are differences, so they can be undone as well as done.
function seek(target) {
  const frame = Math.max(0, Math.min(frames.length - 1, target));
  while (current < frame) forEachChange(frames[++current], (at, by) => (cells[at] += by));
  while (current > frame) forEachChange(frames[current--], (at, by) => (cells[at] -= by));
  slider.value = current;
  chosenTop = null;
  const { step, caption } = frames[current];
  byId("caption").textContent = current > 0 ? `Step ${step}, ${caption}` : `Before step ${step + 1}: ${caption.replace(/^start: ?/, "")}`;
  if (document.activeElement !== byId("step")) byId("step").value = step;
  draw();
}

// A step has several frames, and the last is its result.
const seekStep = (step) => seek(frames.findLastIndex((frame) => frame.step <= step));

function followLink() {
  const [, step] = location.hash.match(/^#step=(\d+)$/) ?? [];
  if (step) seekStep(Number(step));
}

// Only moves that the user makes go into the address, since browsers limit how often it may change.
function move(target) {
  seek(target);
  byId("step").value = frames[current].step;
  history.replaceState(null, "", `#step=${frames[current].step}`);
}

function resize(width, height) {
  const density = Math.max(1, devicePixelRatio);
  Object.assign(canvas, { width: width * density, height: height * density }).style.width = `${width}px`;
  pen.scale(density, density);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
}

function label(text, x, y, size, ink) {
  Object.assign(pen, { font: `${size}px system-ui, sans-serif`, fillStyle: ink }).fillText(text, x, y);
}

// Each frame has its own scale, since dust thins out until one scale would show nothing.
let highest = 1;
const warmth = (value) => Math.sqrt(Math.min(1, value / highest));
const heat = (value) => `hsl(${55 - 55 * warmth(value)} 90% ${88 - 53 * warmth(value)}%)`;
const inkOn = (value) => (warmth(value) > 0.7 ? "#fff" : "#111");

// Each painter returns a function from a point on the canvas to a row and a column.
function paintHeat(changed) {
  const side = Math.max(1, Math.min(56, Math.floor(720 / Math.max(rows, columns))));
  resize(side * columns, side * rows);
  cells.forEach((value, at) => {
    const [x, y] = [(at % columns) * side, Math.floor(at / columns) * side];
    pen.fillStyle = value < 0 ? colour("accent") : value ? heat(value) : "transparent";
    pen.fillRect(x, y, side - (side > 8), side - (side > 8));
    if (side < 24) return;
    label(value, x + side / 2, y + side / 2, side / 3, value < 0 ? colour("page") : value ? inkOn(value) : colour("faint"));
    if (changed.has(at)) Object.assign(pen, { strokeStyle: colour("accent"), lineWidth: 2 }).strokeRect(x + 2, y + 2, side - 5, side - 5);
  });
  return (x, y) => [Math.floor(y / side), Math.floor(x / side)];
}

function paintRings(changed) {
  const [centre, slice] = [360, (2 * Math.PI) / columns];
  const band = (centre - 8) / (rows + 1);
  resize(2 * centre, 2 * centre);
  cells.forEach((value, at) => {
    const [radius, angle] = [(Math.floor(at / columns) + 1.5) * band, (at % columns) * slice - Math.PI / 2];
    const arc = (width, ink, gap) => {
      pen.beginPath();
      pen.arc(centre, centre, radius, angle - slice / 2 + gap / radius, angle + slice / 2 - gap / radius);
      Object.assign(pen, { lineWidth: width, strokeStyle: ink }).stroke();
    };
    const gap = Math.min(band, radius * slice) / 16;
    if (changed.has(at)) arc(band - gap, colour("accent"), gap / 2);
    arc(band - 3 * gap, value ? heat(value) : colour("rule"), 1.5 * gap);
    const size = Math.min(20, band / 2.6, (radius * slice) / 2.6);
    if (value && size >= 7) label(value, centre + radius * Math.cos(angle), centre + radius * Math.sin(angle), size, inkOn(value));
  });
  return (x, y) => [Math.floor(Math.hypot(x - centre, y - centre) / band) - 1, (Math.round(Math.atan2(x - centre, centre - y) / slice) + columns) % columns];
}

function paintBoard(changed) {
  const [rest = -1] = changed;
  const [shown, restRow, margin] = [Math.min(rows, BOARD_ROWS), Math.floor(rest / columns), 56];
  const top = Math.max(0, Math.min(rows - shown, chosenTop ?? restRow - Math.floor(shown * 0.7)));
  byId("rows").value = top;
  const side = Math.max(2, Math.min(44, Math.floor(Math.min(1000 / columns, 680 / shown))));
  const middle = (row, column) => [margin + (column + 0.5) * side, (row - top + 0.5) * side];
  resize(margin + side * columns, side * shown);
  pen.beginPath();
  frames[current].route.forEach((column, at, route) => pen.lineTo(...middle(restRow - route.length + 1 + at, column)));
  Object.assign(pen, { strokeStyle: colour("accent"), lineWidth: Math.max(1, side / 8) }).stroke();
  for (let row = top; row < top + shown; row++) {
    if (side >= 12) label(row + 1, margin / 2, middle(row, 0)[1], 11, colour("faint"));
    for (let column = 0; column < columns; column++) {
      const [at, [x, y]] = [row * columns + column, middle(row, column)];
      const kind = String.fromCharCode(cells[at]);
      pen.fillStyle = colour(at === rest ? "accent" : { X: "ink", O: "caution", ".": "rule" }[kind]);
      pen.beginPath();
      if (kind === "X") pen.rect(x - side / 2, y - side / 2, side, side);
      else pen.arc(x, y, side * (kind === "O" ? 0.42 : 0.08), 0, 2 * Math.PI);
      pen.fill();
    }
  }
  return (x, y) => [top + Math.floor(y / side), Math.floor((x - margin) / side)];
}

function draw() {
  const changed = new Set();
  if (current > 0) forEachChange(frames[current], (at) => changed.add(at));
  highest = cells.reduce((most, value) => Math.max(most, value), 1);
  placeAt = { heat: paintHeat, rings: paintRings, board: paintBoard }[look](changed);
  const swatches = [0.01, 0.25, 0.5, 1].map((share) => Math.ceil(share * highest));
  byId("legend").replaceChildren(...(look === "board" ? [] : [...new Set(swatches)].map(swatch)));
  showPointed();
}

function swatch(value) {
  const node = Object.assign(document.createElement("span"), { textContent: value });
  Object.assign(node.style, { background: heat(value), color: inkOn(value) });
  return node;
}

function showPointed() {
  const scale = parseFloat(canvas.style.width) / canvas.clientWidth;
  const [row, column] = pointer ? placeAt(pointer.x * scale, pointer.y * scale) : [-1, -1];
  const value = row >= 0 && row < rows && column >= 0 && column < columns ? cells[row * columns + column] : null;
  byId("pointer").textContent = value === null ? "" : `Row ${row + 1}, column ${column + 1}: ${look === "board" ? String.fromCharCode(value) : value}`;
}

function point(place) {
  pointer = place;
  showPointed();
}

// The slider and the step's box have their own use for arrows, and every other key is the browser's.
function pressKey(event) {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || event.target instanceof HTMLInputElement || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move(current + by);
}

// Says whether the view has moved.
function scrollRows(by) {
  const before = byId("rows").value;
  chosenTop = Number(before) + by;
  draw();
  return byId("rows").value !== before;
}

function togglePlay() {
  if (timer === null && current === frames.length - 1) seek(0);
  const advance = () => (current < frames.length - 1 ? seek(current + 1) : togglePlay());
  timer = timer === null ? setInterval(advance, frames.length > 200 ? 40 : 500) : (clearInterval(timer), null);
  byId("play").textContent = timer === null ? "Play" : "Pause";
  if (timer === null) move(current);
}

slider.max = frames.length - 1;
slider.oninput = () => seek(Number(slider.value));
slider.onchange = () => move(current);
byId("back").onclick = () => move(current - 1);
byId("forward").onclick = () => move(current + 1);
byId("play").onclick = togglePlay;
byId("step").onchange = ({ target }) => {
  seekStep(Number(target.value));
  move(current);
};
byId("scroller").hidden = look !== "board" || rows <= BOARD_ROWS;
byId("rows").max = Math.max(0, rows - BOARD_ROWS);
byId("rows").oninput = () => scrollRows(0);
// On a tall board one pixel of the slider is many screens, so these reach the rows between.
byId("up").onclick = () => scrollRows(-BOARD_ROWS);
byId("down").onclick = () => scrollRows(BOARD_ROWS);
canvas.onwheel = (event) => {
  if (byId("scroller").hidden || event.ctrlKey || !event.deltaY) return;
  if (scrollRows(Math.sign(event.deltaY) * Math.min(BOARD_ROWS, Math.ceil(Math.abs(event.deltaY) / 16)))) event.preventDefault();
};
canvas.onmousemove = ({ offsetX, offsetY }) => point({ x: offsetX, y: offsetY });
canvas.onmouseleave = () => point(null);
addEventListener("keydown", pressKey);
addEventListener("hashchange", followLink);
matchMedia("(prefers-color-scheme: dark)").onchange = draw;
seek(0);
followLink();
