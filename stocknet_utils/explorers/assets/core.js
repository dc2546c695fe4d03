// What every other script uses. Users' text reaches the page only as text nodes, attribute values
// and canvas text.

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

/** A stock's name and sector, as far as they are known. */
const details = (stocks, stock) => [stocks.names[stock], stocks.sectors[stocks.groups[stock]] ?? ""];
const about = (stocks, stock) => details(stocks, stock).filter(Boolean).join(" · ");
const fullName = (stocks, stock) => stocks.tickers[stock] + (stocks.names[stock] && ` (${stocks.names[stock]})`);
