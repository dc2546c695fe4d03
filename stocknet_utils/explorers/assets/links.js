// A slider over a series of signed networks, with a finder, filters and a readout.

const MOST_LISTED = 200;

/**
 * `view` holds what differs between the explorers:
 *   label, marks     of the slider, and `beside`, which stands above it
 *   name, values     the slider's setting, as the address has it
 *   title(stop)      a stop in words, `more(network)` any further words, and `columns(stop)` its cells in a table
 *   before(stop)     the stop that it is compared with, and `against(stop)` that one in words
 *   overview, onMove adds to the readout and the ring; hears of each stop
 *   undirected       whether each pair is packed once
 */
function linkExplorer(data, theme, view) {
  const { stocks, labels } = data;
  const { tickers } = stocks;
  const count = tickers.length;
  const { read, sizes } = networkReader(data.networks, count);
  const circle = ring(stocks, unpack(data.angles), theme, view.undirected);
  const state = { stop: data.start, chosen: data.query, sign: 0, sector: null };
  const bundled = Math.max(...sizes) > 300; // fewer links can be followed one by one
  let scene, detail;

  const finder = stockFinder(stocks, searcher(stocks), "Find a stock", () => change({ chosen: finder.stock }));
  const choose = finder.pick;
  const signs = choice("Sign", { All: 0, Positive: 1, Negative: -1 }, (sign) => change({ sign }));
  const sectors = menu(["All sectors", ...stocks.sectors], (k) => change({ sector: k ? k - 1 : null }));
  const counts = el(view.undirected ? "p.counts.undirected" : "p.counts");
  const text = readout();
  const bar = slider({ label: view.label, labels, marks: view.marks, held: text.inUse, onMove: (stop) => change({ stop }) });
  const picture = stage(theme, stocks, {
    label: "Stocks on a ring. The arrow keys go from stock to stock, and Escape lets go.",
    paint: (pen, size) => circle.paint(pen, size, scene),
    stockAt: (x, y) => circle.stockAt(x, y, scene.present),
    onPick: choose,
    onKey(key) {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[key];
      const place = state.chosen === null ? -Math.max(step, 0) : circle.order.indexOf(state.chosen);
      if (step) choose(circle.order[(place + step + count) % count]);
      if (key === "Escape") choose(null);
      return step || key === "Escape";
    },
  });

  const byStrength = (a, b) => Math.abs(b.code) - Math.abs(a.code);
  const passes = ({ source, target, sign }) =>
    sign !== -state.sign && (state.sector === null || [source, target].some((end) => stocks.groups[end] === state.sector));
  const ownLinks = (links) =>
    links.filter((link) => (link.source === state.chosen || link.target === state.chosen) && passes(link)).sort(byStrength);
  const against = () => (view.against ?? view.title)(view.before(state.stop));

  /** The chosen stock's links, and the partners that it has gained and lost since the stop before. */
  function describeStock(now, before) {
    const { chosen } = state;
    const ticker = tickers[chosen];
    const here = now.present.includes(chosen);
    const compared = here && before?.present.includes(chosen);
    const own = ownLinks(now.links);
    const earlier = compared ? ownLinks(before.links) : own;
    const [partners, former] = [partnersOf(chosen, own), partnersOf(chosen, earlier)];
    const [fresh, lost] = [without(partners, former), without(former, partners)];

    function linkList(title, links) {
      const rows = links.slice(0, MOST_LISTED).map((link) => [
        otherEnd(link, chosen),
        (link.sign > 0 ? "+" : "−") + Math.abs(coefficient(link.code)).toPrecision(3),
        link.sign > 0 ? "positive" : "negative",
        !former.has(otherEnd(link, chosen)) && "new",
      ]);
      const cut = links.length > rows.length ? `, the ${MOST_LISTED} largest listed` : "";
      return stockList(stocks, `${title} (${whole(links.length)}${cut})`, rows, choose);
    }
    const lists = view.undirected
      ? linkList("Partial correlations", own)
      : [linkList(`Point at ${ticker}`, own.filter(({ target }) => target === chosen)),
        linkList(`${ticker} points at`, own.filter(({ source }) => source === chosen))];
    const lostRows = lost.slice(0, MOST_LISTED).map((stock) => [stock, now.present.includes(stock) ? "lost" : "left"]);
    const turnover = compared ? [`Against ${against()}: ${whole(fresh.length)} new, ${whole(lost.length)} lost.`] : [];
    const sentences = [here ? `${ticker} has ${counted(partners.size, "partner")}.` : `${ticker} is not in this window.`, ...turnover];
    const status = (link) => (former.has(otherEnd(link, chosen)) ? "kept" : "new");
    return {
      summary: sentences.join(" "),
      own,
      labels: [
        { stock: chosen, bold: true, colour: "text" },
        ...[...partners].map((stock) => (former.has(stock) ? { stock, colour: "text" } : { stock, colour: "fresh", bold: true })),
        ...lost.map((stock) => ({ stock, struck: true })),
      ],
      key: fresh.length + lost.length > 0 && "New partners are named in green, and lost ones struck out.",
      parts: [
        button("Show all", () => choose(null), { class: "clear" }),
        stockHeading(stocks, chosen),
        el(".partners", {}, sentences.map((sentence) => el("p", {}, sentence))),
        lost.length > 0 && stockList(stocks, `Lost partners (${whole(lost.length)})`, lostRows, choose),
        here && lists,
      ],
      tabled: !compared ? own : [
        ...own.map((link) => ({ ...link, partner: status(link) })),
        ...earlier.filter((link) => !partners.has(otherEnd(link, chosen))).map((link) => ({ ...link, code: 0, partner: "lost" })),
      ],
    };
  }

  function describeMarket(links, now, before) {
    const arrows = new Array(count).fill(0);
    for (const { source } of links) arrows[source]++;
    if (view.undirected) for (const { target } of links) arrows[target]++;
    const [ties, most] = view.undirected ? ["links", "Most links"] : ["arrows", "Most arrows out"];
    const hubs = range(count).filter((stock) => arrows[stock]).sort((a, b) => arrows[b] - arrows[a]).slice(0, 10);
    const extra = view.overview?.(now, before, choose) ?? {};
    const named = links.length > 20 ? hubs : [...new Set(links.flatMap(({ source, target }) => [source, target]))];
    const unknown = finder.complaint();
    return {
      summary: unknown ? unknown.textContent : "",
      own: [],
      labels: extra.labels?.length ? extra.labels : named.map((stock) => ({ stock })),
      key: extra.key,
      parts: [
        unknown || el("p.note", {}, links.length ? `Choose a stock, here or on the ring, to see its ${ties}.` : "No link is left."),
        extra.parts,
        hubs.length > 0 && stockList(stocks, most, hubs.map((stock) => [stock, whole(arrows[stock])]), choose),
        before && el("p.note.changes", {}, `All links, against ${against()}: ${changesBetween(before.links, now.links, count)}.`),
      ],
      tabled: links,
    };
  }

  function change(changes) {
    const { stop, chosen, sector } = Object.assign(state, changes);
    view.onMove?.(stop);
    const now = read(stop);
    const before = labels[view.before(stop)] && read(view.before(stop));
    const links = now.links.filter(passes);
    const drawn = links.length > MOST_DRAWN ? [...links].sort(byStrength).slice(0, MOST_DRAWN) : links;
    const positive = links.filter(({ sign }) => sign > 0).length;
    const share = state.sign !== 0 || sector !== null ? `${whole(links.length)} of ` : "";
    detail = chosen === null ? describeMarket(links, now, before) : describeStock(now, before);
    detail.cut = drawn !== links && `The ring shows the ${whole(MOST_DRAWN)} largest coefficients. The counts and lists use all.`;

    fill(counts,
      el("span.when", {}, el("b.stop", {}, view.title(stop)), view.more && [" ", el("span.note", {}, view.more(now))]), " ",
      el("span.total", {}, `${share}${counted(now.links.length, "link")}${chosen === null ? "" : " in the market"}`), " ",
      el("span.positive", {}, `${whole(positive)} positive`), " ",
      el("span.negative", {}, `${whole(links.length - positive)} negative`));
    text.show(bar.playing() ? "" : `${counts.textContent}. ${detail.summary}`, detail.parts, detail.cut && el("p.note", {}, detail.cut));
    scene = { links: drawn, own: detail.own, present: now.present, chosen, sector, labels: detail.labels, bundled };
    picture.redraw();
  }

  function caption() {
    const { chosen, sign, sector } = state;
    const kept = `Only ${["negative ", "", "positive "][sign + 1]}links${sector === null ? "" : ` that touch ${stocks.sectors[sector]}`}.`;
    return [
      [...counts.querySelectorAll(".when > *, :scope > :not(.when)")].map((part) => part.textContent).join(" · "),
      (sign !== 0 || sector !== null) && kept,
      chosen !== null && `Chosen: ${fullName(stocks, chosen)}. ${detail.summary}`,
      detail.key,
      detail.cut,
    ].filter(Boolean);
  }

  /** The links that are counted, or the chosen stock's. A lost partner's have no coefficient. */
  function table() {
    const setting = view.columns(state.stop);
    const marked = detail.tabled.some(({ partner }) => partner);
    const end = (stock) => [tickers[stock], ...details(stocks, stock)];
    return [
      [
        ...Object.keys(setting), ...["source", "target"].flatMap((word) => [word, `${word}_name`, `${word}_sector`]),
        view.undirected ? "partial_correlation" : "coefficient", ...(marked ? ["partner"] : []),
      ],
      ...[...detail.tabled].sort(byStrength).map(({ source, target, code, partner }) =>
        [...Object.values(setting), ...end(source), ...end(target), code ? coefficient(code) : null, ...(marked ? [partner] : [])]),
    ];
  }

  finder.show(data.query);
  bar.chart(sizes);
  bar.goTo(data.start);
  return {
    elements: [
      el(".tools", {}, finder.element, signs.element, stocks.sectors.length > 0 && field("Links that touch", sectors.element, ".wide")),
      el(".summary", {}, counts, view.beside),
      bar.element,
      el(".main", {}, picture.element, text.element),
    ],
    picture,
    settings: {
      [view.name]: oneOf(view.values, () => state.stop, bar.goTo),
      stock: finder.setting,
      sign: signs.setting,
      sector: sectors.setting,
    },
    caption,
    lines: [["positive", "Positive link"], ["negative", "Negative link"]],
    table,
    fileWords: () => [view.values[state.stop], tickers[state.chosen]],
    chart: bar.chart,
  };
}
