// The signed network along the LASSO path.

function build(data, theme) {
  return linkExplorer(data, theme, {
    label: "Penalty",
    name: "penalty",
    values: data.labels.map((label) => label.replace("λ = ", "")),
    title: (stop) => data.labels[stop],
    columns: (stop) => ({ penalty: data.penalties[stop] }),
    before: (stop) => stop + 1, // the path runs from high penalties to low ones
    beside: el("span.note", {}, "Bars: links at each λ"),
  });
}
