// Draws stocks round a ring and links across it. A link's route never changes.

const MOST_DRAWN = 12000; // more links make the slider lag, and show nothing more
const BAND = 15;

const polar = (angle, radius) => [radius * Math.sin(angle), -radius * Math.cos(angle)];
const turnBetween = (from, to) => ((to - from + 1.5 * TURN) % TURN) - Math.PI;

/** The point 0.6 of the way along a cubic curve, and the curve's direction there. */
function pastHalfway(points) {
  const mix = (weights) => [0, 1].map((axis) => points.reduce((sum, point, k) => sum + weights[k] * point[axis], 0));
  return [...mix([0.064, 0.288, 0.432, 0.216]), ...mix([-0.16, -0.32, 0.12, 0.36])];
}

function ring(stocks, angles, theme, undirected) {
  const count = angles.length;
  const order = range(count).sort((a, b) => angles[a] - angles[b]);
  const arcs = arcsOf(stocks.groups);
  // Without sectors, twelve equal arcs gather the links instead.
  const bundles = arcs.length > 1 ? stocks.groups : Array.from(angles, (angle) => Math.floor((12 * angle) / TURN));
  const bundleArcs = arcsOf(bundles);
  let radius = 1;

  function arcsOf(groups) {
    const found = [];
    for (const stock of order) (found[groups[stock]] ??= { first: angles[stock] }).last = angles[stock];
    for (const arc of found.filter(Boolean)) arc.middle = (arc.first + arc.last) / 2;
    return found;
  }

  /** The angle at which a link leaves its end's sector: towards the other, in its sign's lane. */
  function gate(end, other, sign) {
    const [here, there] = [bundleArcs[bundles[end]], bundleArcs[bundles[other]]];
    const bearing = ((there.middle - here.middle + TURN) % TURN) / TURN;
    const lane = 0.016 * sign * (bearing < 0.5 ? 1 : -1);
    return here.middle + 0.8 * (0.5 - bearing) * (here.last - here.first) + 0.13 * (angles[end] - here.middle) + lane;
  }

  /** The points of one cubic curve that loops in from the rim, at least `least` deep. */
  function loop(start, stop, least) {
    const turn = turnBetween(start, stop);
    const inner = radius * (1 - Math.min(0.82, least + 0.72 * Math.abs(Math.sin(turn / 2)) ** 0.8));
    return [polar(start, radius - 2), polar(start + 0.1 * turn, inner), polar(stop - 0.1 * turn, inner), polar(stop, radius - 2)];
  }

  /** The points of three cubic curves that join a ribbon, follow it and leave it. */
  function ribbon({ source, target, sign }, stop) {
    const [out, back] = [gate(source, target, sign), gate(target, source, sign)];
    const deep = 0.66 - 0.42 * Math.abs(Math.sin((out - back) / 2)) ** 0.7;
    const half = (angle, way) =>
      [[angle, 1 - 2 / radius], [angle, 0.88], [way, 0.86], [way, 0.72], [way, deep]].map(([a, r]) => polar(a, r * radius));
    return [...half(angles[source], out), ...half(stop, back).reverse()];
  }

  function trace(pen, points) {
    pen.beginPath();
    pen.moveTo(...points[0]);
    for (let k = 1; k < points.length; k += 3) pen.bezierCurveTo(...points[k], ...points[k + 1], ...points[k + 2]);
    pen.stroke();
  }

  function drawLinks(pen, links, bundled, faded) {
    const crowd = Math.sqrt(Math.max(links.length, 1)) * (220 / radius) ** 0.7;
    const head = clamp(210 / crowd, 3, 9);
    for (const sign of [1, -1]) {
      const own = links.filter((link) => link.sign === sign);
      // A rare sign is drawn stronger, or it would drown in the other.
      const strength = (links.length / Math.max(own.length, 1)) ** 0.06 / crowd;
      const alpha = clamp(15 * strength, 0.05, 0.85) * (faded ? 0.2 : 1);
      pen.strokeStyle = pen.fillStyle = sign > 0 ? theme.positive : theme.negative;
      pen.lineWidth = clamp(22 * strength, 0.5, 1.5);
      for (const link of own) {
        const stop = angles[link.target] + sign * Math.min(1.3 / count, 0.02);
        const across = bundled && bundles[link.source] !== bundles[link.target];
        const points = across ? ribbon(link, stop) : loop(angles[link.source], stop, 0.07);
        pen.globalAlpha = alpha;
        trace(pen, points);
        const [[x, y], [fromX, fromY]] = [points.at(-1), points.at(-2)];
        pen.globalAlpha = faded ? alpha : Math.sqrt(alpha);
        pen.beginPath();
        if (!undirected) arrowhead(pen, ...(bundled ? [x, y, x - fromX, y - fromY] : pastHalfway(points)), head);
        pen.fill();
      }
    }
    pen.globalAlpha = 1;
  }

  /** The chosen stock's links: bold, dashed if negative, with an arrowhead halfway. */
  function drawOwnLinks(pen, links, chosen) {
    const weight = clamp(9 / Math.sqrt(links.length), 0.6, 1.8);
    links.forEach(({ source, target, sign }) => {
      const points = loop(angles[source], angles[target], target === chosen ? 0.16 : 0.3);
      if (source === chosen) for (const k of [1, 2]) points[k][0] += 0.04 * points[k][1]; // parts a two-way pair
      pen.strokeStyle = pen.fillStyle = sign > 0 ? theme.positive : theme.negative;
      pen.lineWidth = weight;
      pen.setLineDash(sign > 0 ? [] : [5, 3]);
      trace(pen, points);
      pen.beginPath();
      if (!undirected) arrowhead(pen, ...pastHalfway(points), 4 + 3 * weight);
      pen.fill();
    });
    pen.setLineDash([]);
  }

  function drawSectors(pen, sector) {
    const middle = radius + 6 + BAND / 2;
    const pad = Math.min((0.85 * Math.PI) / count, 0.2);
    pen.font = `600 10px ${FONT}`;
    pen.textAlign = "center";
    arcs.forEach((arc, group) => {
      pen.globalAlpha = sector === null || sector === group ? 1 : 0.3;
      pen.strokeStyle = theme.sectors[group].fill;
      pen.lineWidth = BAND;
      pen.beginPath();
      pen.arc(0, 0, middle, arc.first - pad - TURN / 4, arc.last + pad - TURN / 4);
      pen.stroke();
      pen.fillStyle = theme.sectors[group].ink;
      writeAlong(pen, stocks.sectors[group], arc.middle, middle, (arc.last - arc.first + 2 * pad) * middle - 6);
    });
    pen.globalAlpha = 1;
  }

  function writeAlong(pen, name, middle, at, room) {
    let text = name;
    for (let letters = 12; pen.measureText(text).width > room; letters--) {
      if (letters < 2) return; // the legend still has it
      const words = name.split(/,? /).slice(0, letters > 2 ? undefined : 1);
      const most = letters > 2 ? letters : 4;
      text = words.map((word) => (word.length > most + 1 ? `${word.slice(0, most)}.` : word)).join(" ");
    }
    const way = Math.cos(middle) < 0 ? -1 : 1; // upright on the lower half too
    // Only scripts whose letters stand alone can be bent letter by letter.
    const pieces = /^[ -ɏ…]*$/.test(text) ? [...text] : [text];
    const widths = pieces.map((piece) => pen.measureText(piece).width);
    let offset = -widths.reduce((sum, width) => sum + width, 0) / 2;
    pieces.forEach((piece, k) => {
      const angle = middle + (way * (offset + widths[k] / 2)) / at;
      offset += widths[k];
      pen.save();
      pen.translate(...polar(angle, at));
      pen.rotate(way > 0 ? angle : angle + Math.PI);
      pen.fillText(piece, 0, 0.5);
      pen.restore();
    });
  }

  /** Tickers outside the ring, in order of importance, each moved to the nearest free slot. */
  function drawLabels(pen, labels, rim, edge, slide) {
    const slots = Math.floor((TURN * (rim + 8)) / 11.5);
    const homeOf = (stock) => Math.round((angles[stock] / TURN) * slots);
    const placed = new Map();
    for (const label of labels) {
      const free = range(2 * slide + 1)
        .map((k) => homeOf(label.stock) + (k % 2 ? -(k + 1) / 2 : k / 2))
        .find((slot) => !placed.has((slot + slots) % slots));
      if (free !== undefined) placed.set((free + slots) % slots, { ...label, slot: free });
    }
    // Dealt out again in ring order, the slots give leader lines that do not cross.
    const taken = [...placed.values()].map(({ slot }) => slot).sort((a, b) => a - b);
    [...placed.values()].sort((a, b) => angles[a.stock] - angles[b.stock]).forEach((label, k) => {
      const angle = slide ? (taken[k] / slots) * TURN : angles[label.stock];
      const right = Math.sin(angle) >= 0;
      const text = shortened(stocks.tickers[label.stock], 9);
      pen.strokeStyle = pen.fillStyle = theme[label.colour ?? "muted"];
      pen.lineWidth = 0.7;
      pen.beginPath();
      pen.moveTo(...polar(angles[label.stock], rim));
      pen.lineTo(...polar(angle, rim + 7));
      pen.stroke();
      pen.save();
      pen.translate(...polar(angle, rim + 9));
      pen.rotate(angle + (right ? -1 : 1) * (TURN / 4));
      pen.font = `${label.bold ? "800 11.5" : "500 10"}px ${FONT}`;
      pen.textAlign = right ? "left" : "right";
      const width = Math.min(pen.measureText(text).width, edge - rim - 10);
      pen.fillText(text, 0, 0, width);
      if (label.struck) pen.fillRect(0, -0.5, right ? width : -width, 1);
      pen.restore();
    });
  }

  function paint(pen, size, { links, own, present, chosen, sector, labels, bundled }) {
    const longest = stocks.tickers.reduce((most, ticker) => Math.max(most, ticker.length), 0);
    const band = stocks.sectors.length ? BAND + 7 : 5;
    radius = size / 2 - band - clamp(12 + 7.5 * longest, 30, size / 10 + 4);
    pen.textBaseline = "middle";
    drawLinks(pen, links, bundled, chosen !== null);
    drawOwnLinks(pen, own, chosen);
    if (stocks.sectors.length) drawSectors(pen, sector);
    const dotRadius = clamp((0.42 * TURN * radius) / count, 1.1, 4);
    for (const stock of present) {
      pen.fillStyle = theme.sectors[stocks.groups[stock]].fill;
      dot(pen, ...position(stock), dotRadius);
      pen.fill();
    }
    if (chosen !== null) {
      pen.fillStyle = present.includes(chosen) ? theme.text : theme.page;
      pen.strokeStyle = present.includes(chosen) ? theme.page : theme.text;
      pen.lineWidth = 1.5;
      dot(pen, ...position(chosen), 5);
      pen.fill();
      pen.stroke();
    }
    // Where there is room for every ticker, each stands at its own place.
    const roomy = (TURN * (radius + band)) / count > 14;
    const named = new Set(labels.map(({ stock }) => stock));
    const rest = roomy ? present.filter((stock) => !named.has(stock)).map((stock) => ({ stock })) : [];
    drawLabels(pen, [...labels, ...rest], radius + band, size / 2, roomy ? 0 : 4);
  }

  const position = (stock) => polar(angles[stock], radius + 1);

  /** The stock in the direction of a point that is near the rim or beyond it. */
  function stockAt(x, y, candidates) {
    const scale = radius / Math.hypot(x, y);
    return scale < 1.2 ? nearestTo(x * scale, y * scale, candidates, position, 24) : null;
  }

  return { paint, stockAt, order };
}
