// The signed network of one window after another.

function build(data, theme) {
  const { stocks, labels, curves } = data;
  const value = el("b.value");
  let [curve, stop] = [curves[0], data.start];

  function showValue() {
    const number = curve.values[stop];
    if (number === null) value.textContent = "–";
    else if (curve.percent) value.textContent = `${(100 * number).toFixed(1)}%`;
    else value.textContent = Number.isInteger(number) ? whole(number) : number.toFixed(2);
  }

  function overview(now, before, choose) {
    const missingFrom = (one, other) => {
      const held = new Set(other.present);
      return one.present.filter((stock) => !held.has(stock));
    };
    const [entered, left] = before ? [missingFrom(now, before), missingFrom(before, now)] : [[], []];
    const list = (title, some, mark) =>
      some.length > 0 &&
      stockList(stocks, `${title} (${whole(some.length)})`, some.slice(0, MOST_LISTED).map((stock) => [stock, ...mark]), choose);
    return {
      labels: [
        ...entered.map((stock) => ({ stock, colour: "fresh", bold: true })),
        ...left.map((stock) => ({ stock, struck: true })),
      ],
      parts: [
        el("p.note.window", {}, `${counted(now.present.length, "stock")}, from ${data.firstDates[stop]}.`),
        list("Entered", entered, ["in", "fresh"]),
        list("Left", left, ["out"]),
      ],
    };
  }

  const chooser = menu(curves.map(({ title }) => title), (k) => {
    curve = curves[k];
    explorer.chart(curve.values);
    showValue();
  });
  const explorer = linkExplorer(data, theme, {
    label: "Last date of the window",
    title: (k) => labels[k],
    before: (k) => k - 1,
    beside: el("span.curve", {}, el("label", {}, el("span.note", {}, "Bars "), chooser), value),
    overview,
    onMove(k) {
      stop = k;
      showValue();
    },
  });
  explorer.chart(curve.values);
  const thinned = `To keep the page small, the slider stops at ${labels.length} of the ${whole(data.windows)} windows.`;
  return [explorer.elements, data.windows > labels.length && el("p.note", {}, thinned)];
}
