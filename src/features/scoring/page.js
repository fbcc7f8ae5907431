// Shades each passing cell by how far its value is from the best that any engine got on its case.
(shares) => {
  cases.forEach((c, at) => (c.loss = c.value && shares[at] !== null ? 1 - shares[at] : null));
  const largest = cases.reduce((most, c) => Math.max(most, c.loss ?? 0), 0);
  const percent = (loss) => `${Number((100 * loss).toPrecision(2))}%`;
  const [usualLook, usualWords] = [cellLook, describeJob];
  const look = ({ loss }) => (loss > 0 ? { hue: "caution", heat: Math.floor(4 * Math.sqrt(loss / largest)), mark: "" } : { hue: "good", heat: 4, mark: "" });
  cellLook = (c) => (c.loss === null ? usualLook(c) : look(c));
  describeJob = (c) => usualWords(c) + (c.loss === null ? "" : c.loss > 0 ? `, ${percent(c.loss)} short of the best` : ", the best");
  cellLegend = `Green is the best value on its case. A stronger amber is further from it, by up to ${percent(largest)}.`;
}
