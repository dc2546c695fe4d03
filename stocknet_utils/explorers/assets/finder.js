// A box for a ticker or name. It takes the best match as one types, and lists the candidates if there are several.

const MOST_CANDIDATES = 8;

/** `onChange` is called after each letter, pick and Enter, with the `stock` set, or null. */
function stockFinder(stocks, search, label, onChange) {
  const id = wordsOf(label).join("-");
  const input = el("input", {
    type: "text", placeholder: "Ticker or name", autocomplete: "off", autocapitalize: "off", spellcheck: "false",
    role: "combobox", "aria-autocomplete": "list", "aria-controls": id,
  });
  // A press must not take the focus from the box, which would close the list before the click.
  const list = el(".candidates", { id, role: "listbox", "aria-label": "Candidates", onmousedown: (event) => event.preventDefault() });
  const finder = {
    element: el(".finder", {}, field(label, input), list),
    stock: null,
    /** Put a stock in the box, or none, without a call of `onChange`. */
    show(stock) {
      finder.stock = stock;
      input.value = stocks.tickers[stock] ?? "";
      offer([]);
    },
    pick(stock) {
      finder.show(stock);
      onChange();
    },
    /** A note on a text that means no stock, if that is what the box holds. */
    complaint: () => finder.stock === null && input.value.trim() && el("p.note", {}, `No stock matches “${input.value.trim()}”.`),
    setting: oneOf(["", ...stocks.tickers], () => (finder.stock ?? -1) + 1, (k) => finder.pick(k ? k - 1 : null)),
  };
  let offered = [];

  function offer(found, sure = true) {
    offered = found.slice(0, MOST_CANDIDATES);
    const option = (stock) =>
      el("", { id: `${id}-${stock}`, role: "option", onclick: () => finder.pick(stock) }, stockLine(stocks, stock));
    fill(list,
      !sure && el("p.note", {}, "No match. Did you mean:"),
      offered.map(option),
      found.length > offered.length && el("p.note", {}, `and ${whole(found.length - offered.length)} more`));
    list.hidden = !offered.length;
    input.setAttribute("aria-expanded", !list.hidden);
    markChosen();
    // The list is wider than a narrow box, and must stay within the explorer.
    list.style.left = "0";
    if (!list.hidden) list.style.left = `${Math.min(0, rightOf(finder.element.parentElement) - rightOf(list))}px`;
  }
  const rightOf = (element) => element.getBoundingClientRect().right;

  function markChosen() {
    list.querySelectorAll("[role=option]").forEach((option, k) => option.setAttribute("aria-selected", offered[k] === finder.stock));
    input.setAttribute("aria-activedescendant", offered.includes(finder.stock) ? `${id}-${finder.stock}` : "");
  }

  input.addEventListener("input", () => {
    const { found, sure } = search(input.value);
    finder.stock = sure ? found[0] : null;
    offer(sure && found.length === 1 ? [] : found, sure);
    onChange();
  });
  input.addEventListener("keydown", (event) => {
    const step = offered.length && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter" || event.key === "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") return offer([]);
    if (step) {
      finder.stock = offered[clamp(offered.indexOf(finder.stock) + step, 0, offered.length - 1)];
      markChosen();
    } else if (finder.stock !== null) finder.show(finder.stock);
    onChange();
  });
  input.addEventListener("blur", () => offer([]));
  offer([]);
  return finder;
}
