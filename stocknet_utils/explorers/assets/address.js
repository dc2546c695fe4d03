// Keeps an explorer's settings in the page's address, as in ?network.penalty=0.5#explore-network.
// They go in the query, which a link to another section of the page leaves alone.
// A setting has `get()`, which gives text, and `set(text)`, which returns whether the text was valid.

const WRITE_EVERY = 120; // milliseconds; browsers refuse a page that rewrites its address much faster

/** A setting that is one of some words, from functions that read and write its position among them. */
const oneOf = (words, read, write) => ({
  get: () => words[read()],
  set(word) {
    if (words.includes(word)) write(words.indexOf(word));
    return words.includes(word);
  },
});

/** An explorer that a script adds later, as JupyterLab does, is not at the page's address. */
const hasAddress = () => document.readyState === "loading" && ["file:", "http:", "https:"].includes(location.protocol);

/** Apply the address now and after Back or Forward. `tell` gets words on what could not be applied. */
function keepInAddress(host, kind, settings, tell) {
  let name = kind;
  for (let n = 2; document.getElementById(`explore-${name}`); n++) name = kind + n;
  host.id = `explore-${name}`;
  const entries = Object.entries(settings).map(([word, setting]) => ({ word, setting, key: `${name}.${word}`, initial: setting.get() }));
  const state = () => JSON.stringify(entries.map(({ setting }) => setting.get()));
  let [written, writtenAt, timer] = [null, -Infinity, null];

  function read() {
    const query = new URLSearchParams(location.search);
    const refused = [];
    for (const { word, setting, key, initial } of entries) {
      const text = query.get(key) ?? initial;
      if (text === setting.get() || setting.set(text)) continue;
      setting.set(initial);
      refused.push(`${word} “${shortened(text, 30)}”`);
    }
    written = state();
    tell(refused.length > 0 && `The address asks for ${refused.join(" and ")}, which this explorer lacks. The default stands in.`);
  }

  function link() {
    const address = new URL(location.href);
    for (const { setting, key, initial } of entries) {
      if (setting.get() === initial) address.searchParams.delete(key);
      else address.searchParams.set(key, setting.get());
    }
    address.hash = host.id;
    return address.href;
  }

  function write() {
    timer = null;
    if (state() === written) return;
    [written, writtenAt] = [state(), performance.now()];
    history.replaceState(history.state, "", link());
    tell(null);
  }

  read();
  addEventListener("popstate", read);
  return { link, update: () => (timer ??= setTimeout(write, Math.max(0, writtenAt + WRITE_EVERY - performance.now()))) };
}
