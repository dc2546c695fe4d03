// The map of an embedding. Its answers use the whole vectors, as those of `Embedding` do.

const NEIGHBOURS = 10;
const ANSWERS = 5;

function unit(vector) {
  const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1;
  return Float64Array.from(vector, (value) => value / length);
}

/** All other stocks, by their nearness to a signed sum of some, as [stock, cosine similarity]. */
function nearestStocks(vectors, asked, signs) {
  const aim = unit(vectors[0].map((_, k) => asked.reduce((sum, stock, n) => sum + signs[n] * vectors[stock][k], 0)));
  return vectors
    .map((vector, stock) => [stock, vector.reduce((sum, value, k) => sum + value * aim[k], 0)])
    .filter(([stock]) => !asked.includes(stock))
    .sort((a, b) => b[1] - a[1]);
}

function build(data, theme) {
  const { stocks } = data;
  const { tickers } = stocks;
  const flat = unpack(data.vectors);
  const dim = flat.length / tickers.length;
  const vectors = tickers.map((_, stock) => unit(flat.subarray(stock * dim, (stock + 1) * dim)));
  const points = unpack(data.points);
  const nothing = { asked: [], found: [], spokes: [], arrows: [] };
  let marks = nothing;
  let answer = null; // the `question`, the `stocks` in it, the `ranking` of the rest, and a `summary`
  let asking = 0; // which of `questions` is shown

  const text = readout();
  const map = scatter(stocks, points, data.shares, theme, { marks: () => marks, onPick: (stock) => finder.pick(stock) });
  const questions = [showNeighbours, showAnalogy];
  const ask = (k) => questions[(asking = k)]();
  const search = searcher(stocks);
  const finder = stockFinder(stocks, search, "Neighbours of", () => ask(0));
  const terms = ["Analogy: a", "is to b", "as c"].map((label) => stockFinder(stocks, search, label, () => ask(1)));
  const dimensions = choice("View", { "2-D": false, "3-D": true }, map.setSolid);
  const measure = `Cosine similarity in all ${counted(dim, "dimension")}. The map shows only two or three.`;
  const rows = (answers) => answers.map(([stock, similarity]) => [stock, similarity.toFixed(3).replace("-", "−")]);
  const list = (title, answers) => [stockList(stocks, title, rows(answers), finder.pick), el("p.note", {}, measure)];

  function show(shown, answered, ...parts) {
    [marks, answer] = [{ ...nothing, ...shown }, answered];
    text.show(answer?.summary ?? parts[0].textContent, parts);
    map.follow();
  }
  const explain = (note) => show({}, null, note);

  function showNeighbours() {
    const { stock } = finder;
    if (stock === null) return explain(finder.complaint() || el("p.note", {}, "Choose a stock to see its neighbours."));
    const ranking = nearestStocks(vectors, [stock], [1]);
    const found = ranking.slice(0, NEIGHBOURS).map(([other]) => other);
    const question = `Nearest to ${tickers[stock]}`;
    const summary = `Nearest to ${fullName(stocks, stock)}: ${found.map((other) => tickers[other]).join(", ")}.`;
    show({ asked: [stock], found, spokes: found.map((other) => [stock, other]) }, { question, stocks: [stock], ranking, summary },
      stockHeading(stocks, stock), list(question, ranking.slice(0, NEIGHBOURS)));
  }

  function showAnalogy() {
    const asked = terms.map(({ stock }) => stock);
    const unknown = terms.map((term) => term.complaint()).find(Boolean);
    if (asked.includes(null)) return explain(unknown ?? el("p.note", {}, "An analogy needs three stocks."));
    const ranking = nearestStocks(vectors, asked, [-1, 1, 1]);
    const answers = ranking.slice(0, ANSWERS);
    const [a, b, c] = asked;
    const [best, ...found] = answers.map(([stock]) => stock);
    const question = `${tickers[a]} is to ${tickers[b]} as ${tickers[c]} is to`;
    show({ asked: [best, ...asked], found, arrows: [[a, b], [c, best]] },
      { question, stocks: asked, ranking, summary: `${question} ${tickers[best]}.` },
      el("p.question", {}, question), stockHeading(stocks, best), list("Best answers", answers));
  }

  /** Every stock with its place on the map, in the order of the answer if there is one. */
  function table() {
    const ranking = answer?.ranking ?? tickers.map((_, stock) => [stock, null]);
    const rounded = (value) => value && Number(value.toPrecision(6));
    return [
      ["question", "ticker", "name", "sector", "similarity", "PC1", "PC2", "PC3"],
      ...ranking.map(([stock, similarity]) => [
        answer?.question, tickers[stock], ...details(stocks, stock), ...[similarity, ...points.subarray(3 * stock, 3 * stock + 3)].map(rounded),
      ]),
    ];
  }

  const roomForAnalogy = tickers.length > 3;
  terms.forEach((term, k) => term.show(data.analogy[k]));
  finder.pick(data.query);
  return {
    elements: [
      el(".tools", {}, finder.element, dimensions.element),
      roomForAnalogy && el(".tools.analogy", {}, terms.map(({ element }) => element), button("is to what?", () => ask(1))),
      el(".main", {}, map.picture.element, text.element),
    ],
    picture: map.picture,
    // A stock asks its question and a question moves the camera, so the order matters.
    settings: {
      stock: finder.setting,
      ...(roomForAnalogy && {
        a: terms[0].setting, b: terms[1].setting, c: terms[2].setting,
        ask: oneOf(["neighbours", "analogy"], () => asking, ask),
      }),
      axes: dimensions.setting,
      camera: map.setting,
    },
    caption: () => (answer ? [answer.summary, measure] : []),
    lines: [],
    table,
    fileWords: () => answer?.stocks.map((stock) => tickers[stock]) ?? [],
  };
}
