// The signed network of one window after another.

/** Each New Year between some rising dates, as [position among them, year]. */
function yearMarks(dates) {
  const [times, years] = [dates.map(Date.parse), dates.map((date) => parseInt(date))];
  return range(years.at(-1) - years[0]).map((k) => {
    const year = String(years[0] + k + 1);
    const next = times.findIndex((time) => time >= Date.parse(year));
    return [next - (times[next] - Date.parse(year)) / (times[next] - times[next - 1]), year];
  });
}

function build(data, theme) {
  const { stocks, labels, firstDates, curves } = data;
  const value = el("b.value");
  let [curve, stop] = [curves[0], data.start];

  function showValue() {
    const number = curve.values[stop];
    if (number === null) value.textContent = "–";
    else if (curve.percent) value.textContent = `${(100 * number).toFixed(1)}%`;
    else value.textContent = Number.isInteger(number) ? whole(number) : number.toFixed(2);
  }

  function overview(now, before, choose) {
    const [entered, left] = before ? [without(now.present, before.present), without(before.present, now.present)] : [[], []];
    const list = (title, some, mark) =>
      some.length > 0 &&
      stockList(stocks, `${title} (${whole(some.length)})`, some.slice(0, MOST_LISTED).map((stock) => [stock, ...mark]), choose);
    return {
      labels: [
        ...entered.map((stock) => ({ stock, colour: "fresh", bold: true })),
        ...left.map((stock) => ({ stock, struck: true })),
      ],
      key: entered.length + left.length > 0 && "Stocks that entered are named in green, and those that left struck out.",
      parts: [list("Entered", entered, ["in", "fresh"]), list("Left", left, ["out"])],
    };
  }

  const chooser = menu(curves.map(({ title }) => title), (k) => {
    curve = curves[k];
    explorer.chart(curve.values);
    showValue();
    explorer.picture.redraw();
  });
  const explorer = linkExplorer(data, theme, {
    label: "Last date of the window",
    marks: yearMarks(labels),
    name: "date",
    values: labels,
    title: (k) => `${firstDates[k]} to ${labels[k]}`,
    more: ({ present }) => `${data.span}, ${counted(present.length, "stock")}`,
    columns: (k) => ({ first_date: firstDates[k], last_date: labels[k] }),
    before: (k) => k - 1,
    against: (k) => `the window to ${labels[k]}`,
    beside: el("span.curve", {}, el("label", {}, el("span.note", {}, "Bars "), chooser.element), value),
    overview,
    onMove(k) {
      stop = k;
      showValue();
    },
  });
  explorer.chart(curve.values);
  explorer.settings.bars = chooser.setting;
  const thinned = `To keep the page small, the slider stops at ${labels.length} of the ${whole(data.windows)} windows.`;
  if (data.windows > labels.length) explorer.elements.push(el("p.note", {}, thinned));
  return explorer;
}
