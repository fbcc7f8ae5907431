// A benchmark's columns and plot, in place of those of a plain run.
({ isComparison, rows, engines }) => {
  cases.forEach((c, at) => (c.bench = rows[at]));
  Object.assign(TONES, { faster: "good", less: "good", better: "good", base: "caution", same: "faint", inconclusive: "caution" });
  figuresOf = ({ bench }) => bench?.ratio[0] && `${bench.new[1]} against ${bench.base[1]}: ${bench.ratio[1]}`;
  if (!isComparison) return;
  outcome = (c) => c.bench?.outcome || verdictText(c);
  const [usualLook, changes] = [cellLook, new Map(engines)];
  const isCompared = (c) => c.verdict === "AC" && c.bench?.outcome;
  const look = (hue) => ({ hue, heat: hue === "faint" ? 0 : 4, mark: { bad: "−", good: "+", caution: "?" }[hue] ?? "" });
  cellLook = (c) => (isCompared(c) ? look(tone(outcome(c))) : usualLook(c));
  rowOutcome = (row) => (row.verdict === "AC" && changes.get(row.engine)) || row.verdict;
  cellLegend = "Against the base, − is worse, + is better, ? is not known, and grey is the same.";
  columns[0].title = "Change";
  const figures = [minor(figureColumn("Base", (c) => c.bench?.base)), figureColumn("New", (c) => c.bench?.new), figureColumn("Ratio, 95% interval", (c) => c.bench?.ratio)];
  const placeOf = (title) => columns.findIndex((column) => column.title === title);
  columns.splice(placeOf("Wall"), placeOf("Memory") - placeOf("Wall"), ...figures);
  plots.unshift(() => {
    const threshold = ({ bench }) => (bench?.threshold == null ? null : 1 + bench.threshold / 100);
    const ratios = cases.map((c, x) => ({ c, x, y: c.bench?.ratio[0], range: c.bench?.interval, threshold: threshold(c), tip: c.bench?.ratio[1] }));
    plot("New over base, with 95% intervals; a bar is the case's threshold", ratios.filter((p) => p.y > 0), [[1, "no change"]], asRatio, inOrder);
  });
}
