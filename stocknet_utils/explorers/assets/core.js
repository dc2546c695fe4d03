// What all explorers share. Each view adds `build(data, theme)`, which returns its elements.
// Users' text reaches the page only as text nodes, attribute values and canvas text.

const TURN = 2 * Math.PI;
const FONT = '-apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif';
const ARRAYS = { int16: Int16Array, uint16: Uint16Array, float32: Float32Array, float64: Float64Array };

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
const range = (length) => Array.from({ length }, (_, k) => k);
const whole = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function unpack({ type, bytes }) {
  const text = atob(bytes);
  const buffer = new Uint8Array(text.length);
  for (let k = 0; k < text.length; k++) buffer[k] = text.charCodeAt(k);
  return new ARRAYS[type](buffer.buffer);
}

/** An element from "tag.class", its attributes and "on…" handlers, and its children. */
function el(kind, attributes = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. Arrays are opened, and false values left out. */
function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** Define the element that turns the still picture and the data before it into a live view. */
function define(tag, build) {
  if (customElements.get(tag)) return;
  customElements.define(tag, class extends HTMLElement {
    #theme = null;
    #restyle = () => this.#theme?.changed();
    #system = matchMedia("(prefers-color-scheme: dark)");
    #page = new MutationObserver(this.#restyle);

    connectedCallback() {
      if (!this.shadowRoot) this.#start();
      // The book marks its theme on <html>, and JupyterLab on <body>.
      for (const marked of [document.documentElement, document.body]) this.#page.observe(marked, { attributes: true });
      this.#system.addEventListener("change", this.#restyle);
      this.#restyle();
    }

    disconnectedCallback() {
      this.#page.disconnect();
      this.#system.removeEventListener("change", this.#restyle);
    }

    #start() {
      const source = this.parentElement.querySelector('script[type="application/json"]');
      const root = el(".explorer");
      const still = this.parentElement.querySelector("img");
      const shadow = this.attachShadow({ mode: "open" });
      shadow.append(el("style", {}, STYLE), root);
      const data = JSON.parse(source.textContent);
      this.#theme = themeOf(root, data.stocks.colours);
      fill(root, build(data, this.#theme), el(".foot", {}, legend(data.stocks), fullScreenButton(this)));
      if (still) shadow.append(still);
      // The page around may have shortcuts for the same keys.
      root.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
    }
  });
}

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
  return { element, canvas, redraw };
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

/** A stock's name and sector, as far as they are known. */
const about = (stocks, stock) => [stocks.names[stock], stocks.sectors[stocks.groups[stock]]].filter(Boolean).join(" · ");
const swatch = (group) => el("span.swatch", { style: `background: var(--sector-${group})` });
const field = (label, control, kind = "") => el(`label.field${kind}`, {}, el("span", {}, label), control);

/** The stock that a text means, or null: a ticker before a name, and a start before a middle. */
function findStock({ tickers, names }, text) {
  const wanted = text.trim().toLowerCase();
  if (!wanted) return null;
  if (tickers.includes(text.trim())) return tickers.indexOf(text.trim());
  for (const matches of [(own) => own === wanted, (own) => own.startsWith(wanted), (own) => own.includes(wanted)]) {
    for (const list of [tickers, names]) {
      const found = list.findIndex((own) => matches(own.toLowerCase()));
      if (found >= 0) return found;
    }
  }
  return null;
}

/** A box for a ticker or name. It suggests from `suggestions(stocks)`. */
const stockBox = (oninput) =>
  el("input", {
    type: "text", list: "stocks", placeholder: "Ticker or name", oninput,
    autocomplete: "off", autocapitalize: "off", spellcheck: "false",
  });

const suggestions = ({ tickers, names }) =>
  el("datalist", { id: "stocks" }, tickers.map((ticker, k) => el("option", { value: ticker }, names[k])));

const noMatch = (text) => el("p.note", {}, `No stock matches “${text.trim()}”.`);

/** Radio buttons that look like one switch. */
function choice(label, options, onChange) {
  const buttons = Object.entries(options).map(([text, value], k) => {
    const radio = el("input", { type: "radio", name: label, onchange: () => onChange(value) });
    radio.checked = k === 0;
    return el("label", {}, radio, el("span", {}, text));
  });
  return el(".field", { role: "radiogroup", "aria-label": label }, el("span", {}, label), el(".choice", {}, buttons));
}

function menu(options, onChange) {
  const select = el("select", { onchange: () => onChange(select.selectedIndex) });
  return fill(select, options.map((text) => el("option", {}, text)));
}

const stockHeading = (stocks, stock) =>
  el(".heading", {}, el("b", {}, swatch(stocks.groups[stock]), stocks.tickers[stock]), " ", el("span", {}, about(stocks, stock)));

/** A titled list of stocks to choose from; a row is [stock, figure, class of the figure]. */
function stockList(stocks, title, rows, onPick) {
  const item = ([stock, figure, kind = "plain"]) =>
    el("li", {}, el("button", { type: "button", title: about(stocks, stock), onclick: () => onPick(stock) },
      swatch(stocks.groups[stock]),
      el("b", {}, stocks.tickers[stock]), " ",
      el("span.name", {}, stocks.names[stock]), " ",
      el(`span.figure.${kind}`, {}, figure)));
  return el(".list", {}, el("p.title", {}, title), el("ol", { "aria-label": title }, rows.map(item)));
}

/** The column of text beside the picture. It says in words all that the picture shows. */
function readout() {
  const body = el(".readout", { tabindex: -1 });
  const spoken = el("p.unseen", { role: "status" });
  return {
    element: el(".side", {}, body, spoken),
    show(summary, ...children) {
      const focused = body.matches(":focus-within");
      fill(body, ...children);
      if (spoken.textContent !== summary) spoken.textContent = summary;
      if (focused) body.focus({ preventScroll: true }); // the button that was pressed is gone
    },
  };
}

const fullScreenButton = (host) =>
  document.fullscreenEnabled &&
  el("button", { type: "button", onclick: () => (host.matches(":fullscreen") ? document.exitFullscreen() : host.requestFullscreen()) }, "Full screen");

const legend = ({ sectors }) =>
  sectors.length > 0 && sectors.length <= 24 &&
  el("ul.legend", { "aria-label": "Sectors" }, sectors.map((name, group) => el("li", {}, swatch(group), name)));
