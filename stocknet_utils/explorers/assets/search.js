// Matches tickers and names as people type them: word by word, whatever the case, accents and punctuation.

const FILLERS = "the and of co company companies corp corporation inc incorporated ltd limited plc group holdings".split(" ");
const PLAIN_LETTERS = { æ: "ae", œ: "oe", ø: "o", ß: "ss", ł: "l", đ: "d", ı: "i" };

/** "JPMorgan" is two words, and so is any pair of characters in a script that has no spaces. */
function wordsOf(text) {
  const spaced = text.normalize("NFKC")
    .replace(/['’‘ʼ`]/g, "")
    .replace(/\p{Ll}(?=\p{Lu})|\p{Lu}(?=\p{Lu}\p{Ll}{2})|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu, "$& ");
  const plain = spaced.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/./g, (letter) => PLAIN_LETTERS[letter] ?? letter);
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** A text's words, the `tails` that run from each to the end, and the `core` words that are no fillers. */
function parse(text) {
  const words = wordsOf(text);
  const core = words.filter((word) => !FILLERS.includes(word));
  const tails = words.map((_, k) => words.slice(k).join(""));
  return { words, tails, joined: tails[0] ?? "", core: core.length ? core : words };
}

/** For each typed word, whether it starts a word of the stock's, spells one out ("Aust."), or does neither. */
function matchWords(typed, { words, tails }) {
  const free = new Set(words.keys());
  function take(fits) {
    const found = [...free].find(fits);
    return free.delete(found);
  }
  return typed.map((word) => {
    if (take((k) => words[k] === word) || take((k) => tails[k].startsWith(word))) return "starts";
    return take((k) => words[k].length > 2 && !FILLERS.includes(words[k]) && word.startsWith(words[k])) ? "spells" : null;
  });
}

const NEAR = 10; // from this rank on, a stock is only offered, and never chosen for the reader

/** How well a stock answers the typed text: 0 is best, and Infinity not at all. */
function rankOf(typed, ticker, name, both) {
  const [core, ownCore] = [typed.core.join(""), name.core.join("")];
  const matches = matchWords(typed.core, both);
  const missed = matches.filter((match) => !match).length;
  const rank = [
    ticker.joined === typed.joined,
    ownCore === core,
    name.core.some((_, k) => name.core.slice(0, k + 1).join("") === core),
    ticker.joined.startsWith(typed.joined),
    ownCore.startsWith(core) || name.joined.startsWith(typed.joined),
    name.tails.some((tail) => tail.startsWith(core)),
    !missed && matches.includes("starts"),
  ].indexOf(true);
  if (rank >= 0) return rank;
  const sameStart = ownCore.startsWith(typed.core[0]);
  // A company's first word tells most about it: "Dell Technologies" is not near every "Technologies".
  return 2 * missed < matches.length + (matches[0] ? 1 : 0) ? NEAR + missed + (sameStart ? 0 : 0.5) : Infinity;
}

/** A function from a text to the stocks that it may mean, the best first, and whether they are `sure` matches. */
function searcher({ tickers, names }) {
  let parsed;
  return (text) => {
    parsed ??= tickers.map((ticker, k) => [ticker, names[k], `${names[k]} ${ticker}`].map(parse));
    const typed = parse(text);
    const rank = (stock) => (tickers[stock] === text.trim() ? -1 : typed.joined ? rankOf(typed, ...parsed[stock]) : Infinity);
    const ranked = tickers.map((_, stock) => ({ stock, rank: rank(stock) })).sort((a, b) => a.rank - b.rank || 0);
    const sure = ranked[0].rank < NEAR;
    return { sure, found: ranked.filter(({ rank }) => rank < (sure ? NEAR : Infinity)).map(({ stock }) => stock) };
  };
}
