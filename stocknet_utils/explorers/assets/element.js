// The element that holds an explorer. Each view adds `build(data, theme)`, which returns:
//   elements    what to show
//   picture     its stage, whose redrawing tells that a setting may have changed
//   settings    by name, what the address keeps
//   caption()   the view in a few lines of words
//   lines       [colour, words] for each kind of line, for the saved picture's legend
//   table()     rows of text and numbers, the headings first
//   fileWords() what to name a saved picture or table after

/** Define the element that turns the still picture and the data before it into a live view. */
function define(tag, kind) {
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
      const view = build(data, this.#theme);
      fill(root, view.elements, foot(this, kind, view, data.stocks, this.#theme));
      if (still) shadow.append(still);
      // The page around may have shortcuts for the same keys.
      root.addEventListener("keydown", (event) => event.ctrlKey || event.metaKey || event.stopPropagation());
    }
  });
}

/** A [group, words] for each colour. Past the length of the palette, the smallest sectors share one. */
function legendOf({ sectors, colours }) {
  const entries = sectors.map((name, group) => [group, name]);
  const shares = ([group]) => colours.indexOf(colours[group]) !== colours.lastIndexOf(colours[group]);
  const others = entries.filter(shares).slice(0, 1).map(([group]) => [group, "Others"]);
  return [...entries.filter((entry) => !shares(entry)), ...others];
}

/** The legend, and the buttons that all explorers have. */
function foot(host, kind, view, stocks, theme) {
  const sectors = legendOf(stocks);
  const notice = el("p.note.notice", { "aria-live": "polite" });
  const address = hasAddress() && keepInAddress(host, kind, view.settings, (words) => fill(notice, words));
  if (address) view.picture.onRedraw = address.update;

  async function copyLink() {
    const link = address.link();
    try {
      await navigator.clipboard.writeText(link);
      fill(notice, "The link to this view is copied.");
    } catch {
      // A page served over plain http has no clipboard.
      const box = el("input", { type: "text", readonly: "", value: link, "aria-label": "Link to this view" });
      fill(notice, "Copy this link: ", box);
      box.select();
    }
  }
  function savePicture() {
    const key = [
      ...view.lines.map(([colour, words]) => ({ colour: theme[colour], words, line: true })),
      ...sectors.map(([group, words]) => ({ colour: theme.sectors[group].fill, words })),
    ];
    const canvas = captioned(view.picture, host.getAttribute("aria-label"), view.caption(), key, theme);
    const name = fileName(kind, view.fileWords(), "png");
    canvas.toBlob((blob) => download(blob, name));
  }
  const downloadTable = () => download(csvFile(view.table()), fileName(kind, view.fileWords(), "csv"));

  return el(".foot", {},
    sectors.length > 0 &&
      el("ul.legend", { "aria-label": "Sectors" }, sectors.map(([group, name]) => el("li", {}, swatch(group), name))),
    el(".actions", {},
      address && button("Copy link", copyLink), button("Save picture", savePicture), button("Download table", downloadTable),
      document.fullscreenEnabled && fullScreenButton(host)),
    notice);
}

function fullScreenButton(host) {
  const full = () => host.matches(":fullscreen");
  const toggle = button("Full screen", () => (full() ? document.exitFullscreen() : host.requestFullscreen()));
  host.addEventListener("fullscreenchange", () => fill(toggle, full() ? "Leave full screen" : "Full screen"));
  return toggle;
}
