// The book's search. It takes the place of Sphinx's file of this name, and reads the PAGES that
// _ext/passage_index.py writes.
(() => {
  "use strict";
  const WEIGHTS = { prose: 1, table: 0.3, code: 0.1 }; // and the order in which excerpts are sought
  const HEADING = 4, NAME = 6, TITLE = 12;
  const MOST_PLACES = 3, EXCERPT = 220;
  const LETTER = "[\\p{L}\\p{M}\\p{N}]";
  const COMMON = /^(an?|and|are|do|does|for|how|in|is|of|on|or|the|to|what|why|with)$/;

  /** A word with its other endings. A short one must stand whole, or "AMI" would find "amid". */
  function wordPattern(word) {
    if (word.length <= 4) return word.length > 2 ? `${word}s?` : word;
    const stem = word
      .replace(/(?<=\p{L}{4})(ing|ed)$|(?<=[^sue])s$|(?<=[^i]e)s$/u, "")
      .replace(/(ies|y)$/, "[iy]")
      .replace(/i[sz](?=e|ation)/, "i[sz]");
    return `${stem}${LETTER}*`;
  }

  /** Words in a row, however they are joined: "V-measure", "V measure" or "v_measure". */
  function phrase(words) {
    const pattern = words.map(wordPattern).join("[-–\\s_.'’&/,]*");
    const spaced = !/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(pattern);
    return new RegExp(spaced ? `(?<!${LETTER})${pattern}(?!${LETTER})` : pattern, "giu");
  }

  const count = (text, pattern) => text?.match(pattern)?.length ?? 0;

  function score(section, pattern, opening) {
    const named = section.name && section.name.match(pattern)?.[0] === section.name;
    const hits = Object.entries(WEIGHTS).map(([kind, weight]) => weight * count(section[kind]?.join(" ¶ "), pattern));
    const heading = opening ? WEIGHTS.code : HEADING; // a page's title counts for the page
    const headed = named ? NAME : heading * count(section.heading, pattern) + count(section.name, pattern);
    return headed + hits.reduce((sum, each) => sum + each);
  }

  /** The pages with a section that holds all the patterns, the best first. */
  function find(patterns, pages) {
    return pages
      .map((page) => {
        const places = page.sections
          .map((section, k) => ({ section, score: Math.min(...patterns.map((pattern) => score(section, pattern, k === 0))) }))
          .filter((place) => place.score)
          .sort((a, b) => b.score - a.score);
        // Many passing mentions count for less than one section on the subject.
        const total = places.reduce((sum, place, rank) => sum + place.score / (rank + 1), 0);
        return { page, places, score: total + TITLE * patterns.every((pattern) => count(page.title, pattern)) };
      })
      .filter(({ places }) => places.length)
      .sort((a, b) => b.score - a.score);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function excerpt(section, patterns) {
    const texts = Object.keys(WEIGHTS).flatMap((kind) => section[kind] ?? []);
    const held = (text) => patterns.filter((pattern) => count(text, pattern)).length;
    const best = texts.reduce((best, text) => (held(text) > held(best) ? text : best), section.prose?.[0] ?? "");
    const any = new RegExp(`(${patterns.map((pattern) => pattern.source).join("|")})`, "iu");
    const at = best.search(any);
    const start = at > EXCERPT / 2 ? best.lastIndexOf(" ", at - EXCERPT / 3) + 1 : 0;
    const end = best.indexOf(" ", Math.max(start + EXCERPT, at));
    const text = (start ? "… " : "") + (end < 0 ? best.slice(start) : `${best.slice(start, end)} …`);
    const parts = text.split(any).map((part, k) => (k % 2 ? element("mark", {}, part) : part));
    return element("p", { className: "excerpt" }, ...parts);
  }

  function results(found, patterns) {
    const items = found.map(({ page, places }) => {
      const link = ({ section }, text) => element("a", { href: `${page.address}#${encodeURIComponent(section.id)}` }, text);
      const shown = places.slice(0, MOST_PLACES).flatMap((place) => {
        const { section } = place;
        const heading = section === page.sections[0] ? "Opening" : (section.heading ?? section.name);
        return [link(place, heading), excerpt(section, patterns)];
      });
      return element("li", {}, element("p", { className: "page" }, link(places[0], page.title)), ...shown);
    });
    return element("ul", { className: "found" }, ...items);
  }

  function search(query) {
    const terms = query.toLowerCase().split(/\s+/).map((term) => term.match(new RegExp(`${LETTER}+`, "gu"))).filter(Boolean);
    const say = (text) => element("p", { className: "search-summary", role: "status" }, text);
    const pages = ({ length }) => (length === 1 ? "1 page has" : `${length || "No"} page${length ? "s have" : " has"}`);
    const whole = [phrase(terms.flat())];
    const exact = terms.length ? find(whole, PAGES) : [];
    const shown = [say(`${pages(exact)} “${query}”.`), results(exact, whole)];

    const words = terms.filter((term) => !COMMON.test(term.join("-"))).map(phrase);
    const others = PAGES.filter((page) => !exact.some((found) => found.page === page));
    const apart = terms.length > 1 && words.length ? find(words, others) : [];
    if (apart.length) shown.push(say(`${pages(apart)} the words apart, in one section.`), results(apart, words));
    return shown;
  }

  addEventListener("DOMContentLoaded", () => {
    const query = new URLSearchParams(location.search).get("q")?.trim();
    if (!query) return;
    for (const box of document.querySelectorAll('input[name="q"]')) box.value = query;
    document.getElementById("search-results").append(...search(query));
  });
})();
