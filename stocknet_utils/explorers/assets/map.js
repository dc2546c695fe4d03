// The map of an embedding. Its answers use the whole vectors, as those of `Embedding` do.

const NEIGHBOURS = 10;
const ANSWERS = 5;

function unit(vector) {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float64Array.from(vector, (value) => value / length);
}

/** The other stocks nearest to a signed sum of some, as [stock, cosine similarity]. */
function nearestStocks(vectors, asked, signs, most) {
  const aim = unit(vectors[0].map((_, k) => asked.reduce((sum, stock, n) => sum + signs[n] * vectors[stock][k], 0)));
  return vectors
    .map((vector, stock) => [stock, vector.reduce((sum, value, k) => sum + value * aim[k], 0)])
    .filter(([stock]) => !asked.includes(stock))
    .sort((a, b) => b[1] - a[1])
    .slice(0, most);
}

function build(data, theme) {
  const { stocks } = data;
  const { tickers } = stocks;
  const flat = unpack(data.vectors);
  const dim = flat.length / tickers.length;
  const vectors = tickers.map((_, stock) => unit(flat.subarray(stock * dim, (stock + 1) * dim)));
  const nothing = { asked: [], found: [], spokes: [], arrows: [] };
  let marks = nothing;

  const text = readout();
  const map = scatter(stocks, unpack(data.points), data.shares, theme, { marks: () => marks, onPick: choose });
  const finder = stockBox(showNeighbours);
  const terms = range(3).map(() => stockBox(showAnalogy));
  const rows = (answers) => answers.map(([stock, similarity]) => [stock, similarity.toFixed(3).replace("-", "−")]);
  const footnote = () => el("p.note", {}, `Cosine similarity in all ${counted(dim, "dimension")}. The map shows only two or three.`);

  function show(shown, summary, ...parts) {
    marks = { ...nothing, ...shown };
    text.show(summary, parts);
    map.follow();
  }
  const explain = (note) => show({}, note.textContent, note);

  function choose(stock) {
    finder.value = tickers[stock];
    showNeighbours();
  }

  function showNeighbours() {
    const stock = findStock(stocks, finder.value);
    if (stock === null) return explain(finder.value.trim() ? noMatch(finder.value) : el("p.note", {}, "Choose a stock to see its neighbours."));
    const answers = nearestStocks(vectors, [stock], [1], NEIGHBOURS);
    const found = answers.map(([other]) => other);
    show({ asked: [stock], found, spokes: found.map((other) => [stock, other]) },
      `Nearest to ${tickers[stock]}: ${found.map((other) => tickers[other]).join(", ")}.`,
      stockHeading(stocks, stock), stockList(stocks, `Nearest to ${tickers[stock]}`, rows(answers), choose), footnote());
  }

  function showAnalogy() {
    const asked = terms.map((box) => findStock(stocks, box.value));
    const unknown = terms.find((box, k) => asked[k] === null && box.value.trim());
    if (unknown) return explain(noMatch(unknown.value));
    if (asked.includes(null)) return explain(el("p.note", {}, "An analogy needs three stocks."));
    const answers = nearestStocks(vectors, asked, [-1, 1, 1], ANSWERS);
    if (!answers.length) return explain(el("p.note", {}, "No other stock is left to be the answer."));
    const [a, b, c] = asked;
    const [best] = answers[0];
    const question = `${tickers[a]} is to ${tickers[b]} as ${tickers[c]} is to`;
    show({ asked: [best, ...asked], found: answers.slice(1).map(([stock]) => stock), arrows: [[a, b], [c, best]] },
      `${question} ${tickers[best]}.`,
      el("p.question", {}, question), stockHeading(stocks, best),
      stockList(stocks, "Best answers", rows(answers), choose), footnote());
  }

  terms.forEach((box, k) => (box.value = tickers[data.analogy[k]] ?? ""));
  choose(data.query);
  return [
    el(".tools", {},
      field("Neighbours of", finder, ".wide"), suggestions(stocks),
      choice("View", { "2-D": false, "3-D": true }, map.setSolid)),
    el("form.tools.analogy", { onsubmit: (event) => { event.preventDefault(); showAnalogy(); } },
      ["Analogy: a", "is to b", "as c"].map((label, k) => field(label, terms[k], ".wide")),
      el("button", {}, "is to what?")),
    el(".main", {}, map.element, text.element),
  ];
}
