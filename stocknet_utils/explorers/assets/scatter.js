// Draws points in two or three dimensions, which can be moved, turned and enlarged.

const MOST_ZOOM = 60;

/** `marks()` gives the stocks to name (`asked`, `found`) and the lines to draw between them. */
function scatter(stocks, points, shares, theme, { marks, onPick }) {
  const count = stocks.tickers.length;
  const all = range(count);
  const point = (stock) => points.subarray(3 * stock, 3 * stock + 3);
  const farthest = points.reduce((most, value) => Math.max(most, Math.abs(value)), 0); // the camera goes no further
  const camera = { solid: false };
  let size = 1;
  let screen = [];

  /** The middle of some stocks, and the distance from it within which they all lie. */
  function extent(some) {
    const axes = range(camera.solid ? 3 : 2);
    const sides = range(3).map((axis) => some.map((stock) => point(stock)[axis]));
    const centre = sides.map((values) => (Math.min(...values) + Math.max(...values)) / 2);
    const offsets = some.map((stock) => axes.map((axis) => Math.abs(point(stock)[axis] - centre[axis])));
    const reach = Math.max(...offsets.map((offset) => (camera.solid ? Math.hypot(...offset) : Math.max(...offset))));
    return { centre, reach: reach || 1e-9 };
  }

  const pose = () => [camera.zoom, camera.yaw, camera.pitch, ...camera.centre].map((value) => Number(value.toPrecision(6))).join("_");

  function reset() {
    const { centre, reach } = extent(all);
    Object.assign(camera, { centre, reach, zoom: 1, yaw: camera.solid ? 0.6 : 0, pitch: camera.solid ? 0.35 : 0 });
    camera.home = pose();
  }

  function setPose(text) {
    reset();
    const numbers = text.split("_").map((part) => Number(part || NaN));
    const [zoom, yaw, pitch, ...centre] = numbers;
    const valid = numbers.length === 6 && numbers.every(Number.isFinite) && zoom >= 1 && zoom <= MOST_ZOOM &&
      centre.every((value) => Math.abs(value) <= 1.001 * farthest) && (camera.solid || (!yaw && !pitch));
    if (valid) Object.assign(camera, { zoom, yaw, pitch, centre });
    picture.redraw();
    return valid || text === "";
  }

  function closeUp() {
    const { asked, found } = marks();
    if (!asked.length) return;
    const { centre, reach } = extent([...asked, ...found]);
    Object.assign(camera, { centre, zoom: clamp((0.7 * camera.reach) / reach, 1, MOST_ZOOM) });
  }

  function turned([x, y, z]) {
    const { yaw, pitch } = camera;
    const depth = z * Math.cos(yaw) - x * Math.sin(yaw);
    return [
      x * Math.cos(yaw) + z * Math.sin(yaw),
      depth * Math.sin(pitch) - y * Math.cos(pitch),
      depth * Math.cos(pitch) + y * Math.sin(pitch),
    ];
  }

  const scale = () => ((camera.solid ? 0.5 : 0.46) * size * camera.zoom) / camera.reach;
  const project = (place) => turned(range(3).map((axis) => (place[axis] - camera.centre[axis]) * scale()));
  const zoomBy = (factor) => (camera.zoom = clamp(camera.zoom * factor, 1, MOST_ZOOM));

  function drag(dx, dy) {
    if (camera.solid) {
      camera.yaw += dx / 110;
      camera.pitch = clamp(camera.pitch + dy / 110, -1.5, 1.5);
    } else {
      [-dx, dy].forEach((move, axis) => (camera.centre[axis] = clamp(camera.centre[axis] + move / scale(), -farthest, farthest)));
    }
  }

  function line(pen, from, to) {
    pen.beginPath();
    pen.moveTo(from[0], from[1]);
    pen.lineTo(to[0], to[1]);
    pen.stroke();
  }

  function drawAxes(pen) {
    pen.strokeStyle = pen.fillStyle = theme.muted;
    pen.font = `10.5px ${FONT}`;
    for (const axis of range(camera.solid ? 3 : 2)) {
      const end = (length) => project(range(3).map((k) => (k === axis ? length * camera.reach : 0)));
      const [from, to] = camera.solid ? [end(-0.9), end(0.9)] : [end(-4), end(4)];
      pen.globalAlpha = 0.35;
      line(pen, from, to);
      pen.globalAlpha = 1;
      if (!camera.solid && Math.abs(to[1 - axis]) > size / 2) continue; // the axis is out of sight
      const [x, y] = [clamp(to[0] + (axis === 1 ? 30 : 0), 32 - size / 2, size / 2 - 32), clamp(to[1] - 8, 12 - size / 2, size / 2 - 10)];
      pen.fillText(`PC${axis + 1} ${Math.round(100 * shares[axis])}%`, x, y);
    }
  }

  /** Name each stock at the nearest spot that is free of other names and of the named dots. */
  function drawNames(pen, named, asked) {
    const taken = named.map((stock) => [screen[stock][0], screen[stock][1], 6, 6]);
    const free = ([x, y, w, h]) =>
      Math.abs(x) + w < size / 2 && Math.abs(y) + h < size / 2 &&
      taken.every(([tx, ty, tw, th]) => Math.abs(x - tx) > w + tw || Math.abs(y - ty) > h + th);
    const labels = named.flatMap((stock) => {
      const [x, y] = screen[stock];
      if (Math.max(Math.abs(x), Math.abs(y)) > size / 2) return [];
      const text = shortened(stocks.tickers[stock], 12);
      const font = (pen.font = asked.includes(stock) ? `800 13px ${FONT}` : `500 11.5px ${FONT}`);
      const half = pen.measureText(text).width / 2 + 2;
      const box = range(96)
        .map((k) => [(k * TURN) / 16, 9 + 13 * Math.floor(k / 16)])
        .map(([angle, away]) => [x + (away + half) * Math.cos(angle), y - (away + 7) * Math.sin(angle), half, 7])
        .find(free);
      if (box) taken.push(box);
      return box ? [{ text, font, box, x, y }] : [];
    });
    pen.strokeStyle = theme.muted;
    pen.lineWidth = 0.6;
    for (const { box: [bx, by, w, h], x, y } of labels) line(pen, [x, y], [clamp(x, bx - w, bx + w), clamp(y, by - h, by + h)]);
    return () => labels.forEach(({ text, font, box }) => {
      Object.assign(pen, { font, strokeStyle: theme.page, fillStyle: theme.text, lineWidth: 3.5, lineJoin: "round" });
      pen.strokeText(text, box[0], box[1]);
      pen.fillText(text, box[0], box[1]);
    });
  }

  function paint(pen, width) {
    size = width;
    screen = all.map((stock) => project(point(stock)));
    const { asked, found, spokes, arrows } = marks();
    const radius = clamp((size / 6.3 / Math.sqrt(count)) * camera.zoom ** 0.25, 1.4, 5.5);
    const stockDot = (stock, grown) => {
      pen.fillStyle = theme.sectors[stocks.groups[stock]].fill;
      dot(pen, screen[stock][0], screen[stock][1], grown);
      pen.fill();
    };
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    drawAxes(pen);
    for (const stock of [...all].sort((a, b) => screen[a][2] - screen[b][2])) {
      const near = camera.solid ? clamp(screen[stock][2] / (0.48 * size), -1, 1) : 0;
      pen.globalAlpha = 0.74 + 0.25 * near;
      stockDot(stock, radius * (1 + 0.3 * near));
    }
    Object.assign(pen, { globalAlpha: 0.45, strokeStyle: theme.text, fillStyle: theme.text, lineWidth: 1 });
    for (const [from, to] of spokes) line(pen, screen[from], screen[to]);
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1.8 });
    arrows.forEach(([from, to], k) => {
      const [dx, dy] = [0, 1].map((axis) => screen[to][axis] - screen[from][axis]);
      const short = Math.min(1, 7 / (Math.hypot(dx, dy) || 1));
      pen.setLineDash(k ? [5, 4] : []);
      line(pen, screen[from], screen[to]);
      pen.beginPath();
      arrowhead(pen, screen[to][0] - short * dx, screen[to][1] - short * dy, dx, dy, Math.min(11, Math.hypot(dx, dy) / 2));
      pen.fill();
    });
    pen.setLineDash([]);
    const named = [...new Set([...asked, ...found, ...(count <= 40 ? all : [])])];
    const writeNames = drawNames(pen, named, asked);
    for (const stock of [...found, ...asked]) {
      const main = asked.includes(stock);
      stockDot(stock, main ? 6.5 : 4.5);
      Object.assign(pen, { strokeStyle: theme.text, lineWidth: main ? 2.4 : 1.1 });
      pen.stroke();
    }
    writeNames();
    // Until the map is enlarged, an upward swipe still scrolls the page.
    picture.canvas.style.touchAction = camera.zoom > 1 ? "none" : "pan-y";
  }

  const andRedraw = (action) => (...values) => {
    action(...values);
    picture.redraw();
  };
  const keys = {
    ArrowLeft: () => drag(-20, 0), ArrowRight: () => drag(20, 0), ArrowUp: () => drag(0, -20), ArrowDown: () => drag(0, 20),
    "+": () => zoomBy(1.5), "=": () => zoomBy(1.5), "-": () => zoomBy(1 / 1.5), Escape: reset,
  };
  const picture = stage(theme, stocks, {
    label: "Map of the stocks. The arrow keys move or turn it, plus and minus zoom, and Escape resets it.",
    paint,
    stockAt: (x, y) => nearestTo(x, y, screen.keys(), (stock) => screen[stock], 18),
    onPick: (stock) => stock !== null && onPick(stock),
    onKey(key) {
      if (keys[key]) andRedraw(keys[key])();
      return key in keys;
    },
  });

  const fingers = new Map();
  picture.canvas.addEventListener("pointerdown", (event) => {
    fingers.set(event.pointerId, event);
    picture.canvas.setPointerCapture(event.pointerId);
  });
  picture.canvas.addEventListener("lostpointercapture", (event) => fingers.delete(event.pointerId));
  picture.canvas.addEventListener("pointermove", (event) => {
    const last = fingers.get(event.pointerId);
    if (!last) return;
    const other = [...fingers.values()].find((finger) => finger !== last);
    const gap = (finger) => Math.hypot(finger.clientX - other.clientX, finger.clientY - other.clientY) || 1;
    if (other) zoomBy(gap(event) / gap(last));
    else drag(event.clientX - last.clientX, event.clientY - last.clientY);
    fingers.set(event.pointerId, event);
    picture.redraw();
  });

  const control = (text, action, label = text) => button(text, andRedraw(action), { "aria-label": label });
  picture.element.classList.add("map");
  picture.element.append(el(".zoom", {},
    control("+", keys["+"], "Zoom in"), control("−", keys["-"], "Zoom out"), control("Close-up", closeUp), control("Whole map", reset)));
  reset();
  return {
    picture,
    setting: { get: () => (pose() === camera.home ? "" : pose()), set: setPose },
    follow: andRedraw(() => camera.zoom > 1 && closeUp()),
    setSolid: andRedraw((solid) => {
      camera.solid = solid;
      reset();
    }),
  };
}
