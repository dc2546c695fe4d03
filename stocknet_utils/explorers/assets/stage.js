// The canvas of an explorer, and its colours.

/** The colours of the page around. The stage sets `redraw`. */
function themeOf(root, sectorColours) {
  const theme = {};
  theme.read = () => {
    const style = getComputedStyle(root);
    theme.text = style.color;
    theme.page = style.backgroundColor;
    theme.dark = Number(style.color.match(/[\d.]+/)?.[0]) > 128;
    root.classList.toggle("dark", theme.dark);
    for (const name of ["positive", "negative", "fresh", "muted"]) {
      theme[name] = style.getPropertyValue(`--${name}`);
    }
    theme.sectors = sectorColours.map((hex) => {
      const rgb = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
      const light = (0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2]) / 255;
      const lift = theme.dark ? Math.max(0, 0.75 * (0.62 - light)) : 0; // dark hues would vanish
      return {
        fill: `rgb(${rgb.map((part) => Math.round(part + lift * (255 - part)))})`,
        ink: light + lift * (1 - light) > 0.53 ? "#14181d" : "#fff",
      };
    });
    theme.sectors.forEach(({ fill }, group) => root.style.setProperty(`--sector-${group}`, fill));
  };
  theme.changed = () => {
    if (getComputedStyle(root).color === theme.text) return;
    theme.read();
    theme.redraw();
  };
  theme.read();
  return theme;
}

/** A square canvas that follows its width and the theme, and names the stock under the mouse. */
function stage(theme, stocks, { label, paint, stockAt, onPick, onKey }) {
  const canvas = el("canvas", { tabindex: 0, role: "application", "aria-label": label });
  const tip = el(".tip", { hidden: "" });
  const element = el(".stage", {}, canvas, tip);
  const picture = { element, canvas, redraw, paintOn, onRedraw: null };
  let waiting = false;
  let pressed = null;

  function draw() {
    waiting = false;
    const size = canvas.clientWidth;
    if (size < 120) return; // hidden, or too small for a picture
    const pen = canvas.getContext("2d");
    canvas.width = canvas.height = Math.round(size * devicePixelRatio);
    pen.scale(canvas.width / size, canvas.width / size);
    pen.translate(size / 2, size / 2);
    theme.read();
    paint(pen, size);
  }
  function redraw() {
    if (!waiting) requestAnimationFrame(draw);
    waiting = true;
    picture.onRedraw?.();
  }
  /** Paint on another canvas, round its origin. */
  function paintOn(pen, size) {
    paint(pen, size);
    draw(); // `stockAt` goes by the last painting
  }
  const under = (event) => stockAt(event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientWidth / 2);

  canvas.addEventListener("pointerdown", (event) => (pressed = event));
  canvas.addEventListener("click", (event) => {
    const dragged = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 6;
    if (!dragged) onPick(under(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    const stock = event.pointerType === "mouse" && !event.buttons ? under(event) : null;
    tip.hidden = stock === null;
    canvas.style.cursor = tip.hidden ? "" : "pointer";
    if (tip.hidden) return;
    fill(tip, el("b", {}, stocks.tickers[stock]), " ", about(stocks, stock));
    tip.style.left = `${clamp(event.offsetX - tip.offsetWidth / 2, 0, canvas.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${Math.max(0, event.offsetY - tip.offsetHeight - 12)}px`;
  });
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
  canvas.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && onKey(event.key)) event.preventDefault();
  });
  new ResizeObserver(redraw).observe(canvas);
  theme.redraw = redraw;
  return picture;
}

/** The stock nearest to a point, within `reach` pixels, or null. */
function nearestTo(x, y, candidates, position, reach) {
  let best = null;
  for (const stock of candidates) {
    const [px, py] = position(stock);
    const distance = Math.hypot(px - x, py - y);
    if (distance < reach) [best, reach] = [stock, distance];
  }
  return best;
}

/** Add to the path an arrowhead with its tip at (x, y) that points along (dx, dy). */
function arrowhead(pen, x, y, dx, dy, length) {
  const scale = length / (Math.hypot(dx, dy) || 1);
  const [ax, ay] = [dx * scale, dy * scale];
  pen.moveTo(x, y);
  pen.lineTo(x - ax + 0.36 * ay, y - ay - 0.36 * ax);
  pen.lineTo(x - ax - 0.36 * ay, y - ay + 0.36 * ax);
  pen.closePath();
}

function dot(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
}
