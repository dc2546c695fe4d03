// The signed network along the LASSO path.

function build(data, theme) {
  return linkExplorer(data, theme, {
    label: "Penalty",
    title: (stop) => data.labels[stop],
    before: (stop) => stop + 1, // the path runs from high penalties to low ones
    beside: el("span.note", {}, "Bars: links at each λ"),
  }).elements;
}
