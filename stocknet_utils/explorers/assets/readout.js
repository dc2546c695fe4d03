// The column of text beside the picture. It says in words all that the picture shows.

const swatch = (group) => el("span.swatch", { style: `background: var(--sector-${group})` });
const stockLine = (stocks, stock) =>
  [swatch(stocks.groups[stock]), el("b", {}, stocks.tickers[stock]), " ", el("span.name", {}, stocks.names[stock])];

const stockHeading = (stocks, stock) =>
  el(".heading", {}, el("b", {}, swatch(stocks.groups[stock]), stocks.tickers[stock]), " ", el("span", {}, about(stocks, stock)));

/** A titled list of stocks to choose from; a row is [stock, figure, class of the figure, badge]. */
function stockList(stocks, title, rows, onPick) {
  const item = ([stock, figure, kind = "plain", badge]) =>
    el("li", {}, el("button", { type: "button", title: about(stocks, stock), onclick: () => onPick(stock) },
      stockLine(stocks, stock), " ",
      badge && [el("span.badge.fresh", {}, badge), " "],
      el(`span.figure.${kind}`, {}, figure)));
  return el(".list", {}, el("p.title", {}, title), el("ol", { "aria-label": title }, rows.map(item)));
}

function readout() {
  const body = el(".readout", { tabindex: -1 });
  const spoken = el("p.unseen", { role: "status" });
  let usedUntil = 0;
  for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave"]) {
    body.addEventListener(type, ({ buttons }) => {
      usedUntil = buttons && type !== "pointerleave" ? Infinity : performance.now() + 400;
    });
  }
  return {
    element: el(".side", {}, body, spoken),
    /** Whether the reader is aiming at a row or pressing it. To replace it then would lose the click. */
    inUse: () => performance.now() < usedUntil || Boolean(body.querySelector(":focus-visible")),
    show(summary, ...children) {
      const focused = body.matches(":focus-within");
      fill(body, ...children);
      if (spoken.textContent !== summary) spoken.textContent = summary;
      if (focused) body.focus({ preventScroll: true }); // the button that was pressed is gone
    },
  };
}
