// A slider over a series of signed networks, with a finder, filters and a readout.

const MOST_LISTED = 200;

/** Undoes `three_digits` of packing.py. */
function coefficient(code) {
  const steps = Math.abs(code) - 1;
  return Math.sign(code) * Number(`${(steps % 900) + 100}e${Math.floor(steps / 900) - 20}`);
}

/** A function from a stop to its links and the stocks that are present. */
function networkReader(packed, count) {
  const [incoming, sources, codes] = [packed.incoming, packed.sources, packed.codes].map(unpack);
  const row = (stop) => incoming.subarray(stop * count, (stop + 1) * count);
  const sizes = range(incoming.length / count).map((stop) => row(stop).reduce((sum, n) => sum + Math.max(n, 0), 0));
  function read(stop) {
    let at = sizes.slice(0, stop).reduce((sum, size) => sum + size, 0);
    const [links, present] = [[], []];
    row(stop).forEach((arrows, target) => {
      if (arrows >= 0) present.push(target);
      for (const end = at + arrows; at < end; at++) {
        links.push({ source: sources[at], target, code: codes[at], sign: Math.sign(codes[at]) });
      }
    });
    return { links, present };
  }
  return { read, sizes };
}

function changesBetween(before, now, count) {
  const signs = new Map(before.map(({ source, target, sign }) => [source * count + target, sign]));
  const old = now.map(({ source, target, sign }) => sign * (signs.get(source * count + target) ?? 0));
  const fresh = old.filter((product) => product === 0).length;
  const flipped = old.filter((product) => product < 0).length;
  return `${whole(fresh)} new, ${whole(before.length - now.length + fresh)} gone, ${whole(flipped)} changed sign`;
}

/** A range input under a small chart of one value a stop. */
function slider(label, labels, start, onMove) {
  const last = labels.length - 1;
  const input = el("input", { type: "range", min: 0, max: last, value: start, "aria-label": label });
  const bars = labels.map(() => el("span"));
  let timer = null;
  const play = el("button.play", { type: "button", onclick: () => setPlaying(!timer) }, "Play");

  function moveTo(stop) {
    input.value = stop;
    input.setAttribute("aria-valuetext", labels[stop]);
    bars.forEach((bar, k) => bar.classList.toggle("now", k === stop));
    onMove(stop);
  }
  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, clamp(16000 / last, 200, 900)) : null;
    play.textContent = playing ? "Pause" : "Play";
    if (playing && input.valueAsNumber === last) moveTo(0);
  }
  function advance() {
    moveTo(Math.min(input.valueAsNumber + 1, last));
    if (input.valueAsNumber === last || !input.isConnected) setPlaying(false);
  }
  input.addEventListener("input", () => {
    setPlaying(false);
    moveTo(input.valueAsNumber);
  });
  function chart(values) {
    const top = Math.max(...values) || 1;
    bars.forEach((bar, k) => (bar.style.height = `${(100 * values[k]) / top}%`));
  }
  const track = el(".track", { style: `--stops: ${Math.max(last, 1)}` },
    el(".bars", {}, bars), input,
    el(".ends", { "aria-hidden": "true" }, el("span", {}, labels[0]), el("span", {}, labels[last])));
  return { element: el(".slider", {}, play, track), chart, moveTo, playing: () => Boolean(timer) };
}

/**
 * `view` holds what differs between the explorers: the slider's `label`, the stop that one is
 * compared with (`before`), its `title`, and `overview`, which adds to the readout and the ring.
 * If it is `undirected`, each pair is packed once.
 */
function linkExplorer(data, theme, view) {
  const { stocks, labels } = data;
  const count = stocks.tickers.length;
  const { read, sizes } = networkReader(data.networks, count);
  const circle = ring(stocks, unpack(data.angles), theme, view.undirected);
  const state = { stop: data.start, chosen: data.query, sign: 0, sector: null };
  const bundled = Math.max(...sizes) > 300; // fewer links can be followed one by one
  let scene;

  const finder = stockBox(() => change({ chosen: findStock(stocks, finder.value) }));
  const counts = el(view.undirected ? "p.counts.undirected" : "p.counts");
  const text = readout();
  const bar = slider(view.label, labels, data.start, (stop) => change({ stop }));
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

  function choose(stock) {
    finder.value = stocks.tickers[stock] ?? "";
    change({ chosen: stock });
  }

  const byStrength = (a, b) => Math.abs(b.code) - Math.abs(a.code);
  const passes = ({ source, target, sign }) =>
    sign !== -state.sign && (state.sector === null || [source, target].some((end) => stocks.groups[end] === state.sector));

  function linkList(title, links, end) {
    const rows = links.slice(0, MOST_LISTED).map((link) => [
      link[end],
      (link.sign > 0 ? "+" : "−") + Math.abs(coefficient(link.code)).toPrecision(3),
      link.sign > 0 ? "positive" : "negative",
    ]);
    const cut = links.length > rows.length ? `, the ${MOST_LISTED} largest listed` : "";
    return stockList(stocks, `${title} (${whole(links.length)}${cut})`, rows, choose);
  }

  function describeStock(own, present) {
    const { chosen } = state;
    const ticker = stocks.tickers[chosen];
    const into = own.filter(({ target }) => target === chosen);
    const out = own.filter(({ source }) => source === chosen);
    const partners = new Set(own.map(({ source, target }) => (source === chosen ? target : source)));
    const here = present.includes(chosen);
    const tally = view.undirected ? counted(own.length, "link") : `${counted(into.length, "arrow")} in, ${whole(out.length)} out`;
    const lists = view.undirected
      ? linkList("Partial correlations", own.map((link) => ({ ...link, other: link.source + link.target - chosen })), "other")
      : [linkList(`Point at ${ticker}`, into, "source"), linkList(`${ticker} points at`, out, "target")];
    return {
      summary: here ? `${ticker}: ${tally}.` : `${ticker} is not in this window.`,
      labels: [{ stock: chosen, bold: true, colour: "text" }, ...[...partners].map((stock) => ({ stock, colour: "text" }))],
      parts: [
        el("button.clear", { type: "button", onclick: () => choose(null) }, "Show all"),
        stockHeading(stocks, chosen),
        here ? lists : el("p.note", {}, `${ticker} is not in this window.`),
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
    const unknown = finder.value.trim() && noMatch(finder.value);
    return {
      summary: unknown ? unknown.textContent : "",
      labels: extra.labels?.length ? extra.labels : named.map((stock) => ({ stock })),
      parts: [
        unknown || el("p.note", {}, links.length ? `Choose a stock, here or on the ring, to see its ${ties}.` : "No link is left."),
        extra.parts,
        hubs.length > 0 && stockList(stocks, most, hubs.map((stock) => [stock, whole(arrows[stock])]), choose),
      ],
    };
  }

  function change(changes) {
    const { stop, chosen, sector } = Object.assign(state, changes);
    view.onMove?.(stop);
    const now = read(stop);
    const before = labels[view.before(stop)] && read(view.before(stop));
    const links = now.links.filter(passes);
    const own = links.filter(({ source, target }) => source === chosen || target === chosen).sort(byStrength);
    const drawn = links.length > MOST_DRAWN ? [...links].sort(byStrength).slice(0, MOST_DRAWN) : links;
    const positive = links.filter(({ sign }) => sign > 0).length;
    const filtered = state.sign !== 0 || sector !== null;
    const detail = chosen === null ? describeMarket(links, now, before) : describeStock(own, now.present);

    fill(counts,
      el("b.stop", {}, view.title(stop)), " ",
      el("span.total", {}, `${filtered ? `${whole(links.length)} of ` : ""}${counted(now.links.length, "link")}`), " ",
      el("span.positive", {}, `${whole(positive)} positive`), " ",
      el("span.negative", {}, `${whole(links.length - positive)} negative`));
    text.show(bar.playing() ? "" : `${counts.textContent}. ${detail.summary}`,
      detail.parts,
      before && el("p.note.changes", {}, `All links, against ${labels[view.before(stop)]}: ${changesBetween(before.links, now.links, count)}.`),
      drawn !== links && el("p.note", {}, `The ring shows the ${whole(MOST_DRAWN)} largest coefficients. The counts and lists use all.`));
    scene = { links: drawn, own, present: now.present, chosen, sector, labels: detail.labels, bundled };
    picture.redraw();
  }

  finder.value = stocks.tickers[data.query] ?? "";
  bar.chart(sizes);
  bar.moveTo(data.start);
  const sectors = menu(["All sectors", ...stocks.sectors], (k) => change({ sector: k ? k - 1 : null }));
  const elements = [
    el(".tools", {},
      field("Find a stock", finder, ".wide"), suggestions(stocks),
      choice("Sign", { All: 0, Positive: 1, Negative: -1 }, (sign) => change({ sign })),
      stocks.sectors.length > 0 && field("Links that touch", sectors, ".wide")),
    el(".summary", {}, counts, view.beside),
    bar.element,
    el(".main", {}, picture.element, text.element),
  ];
  return { elements, chart: bar.chart };
}
