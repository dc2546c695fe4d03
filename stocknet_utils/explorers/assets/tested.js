// The significant links, from a strict false discovery rate to the one that was asked for.

function build(data, theme) {
  return linkExplorer(data, theme, {
    label: "False discovery rate",
    name: "fdr",
    values: data.rates.map(String),
    title: (stop) => `False discovery rate ${data.labels[stop]}`,
    columns: (stop) => ({ fdr: data.rates[stop] }),
    before: () => -1, // a higher rate only adds links
    beside: el("span.note", {}, "Bars: links at each rate"),
    undirected: true,
  });
}
