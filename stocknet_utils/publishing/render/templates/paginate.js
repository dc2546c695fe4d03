// Fits a document to paper. Chromium tells a script nothing about pages, but it breaks columns as
// it breaks pages, so each chapter is first laid out in columns of a page's size.
async () => {
  const [WIDTH, HEIGHT] = [650, 964]; // the text on A4, in whole pixels so that nothing is rounded
  const SMALLEST = 0.68; // a figure's labels are hard to read below this scale
  const addStyle = (css) => (document.head.appendChild(document.createElement("style")).textContent = css);
  const box = (element) => element.getBoundingClientRect();

  // Where an element ends: its page, counted from 0 in its chapter, and the room left below it.
  function end(element, chapter) {
    const last = [...element.getClientRects()].at(-1);
    const { left, top } = box(chapter);
    return { page: Math.floor((last.left - left + 1) / WIDTH), room: HEIGHT - (last.bottom - top) };
  }

  function narrowWhatIsTooWide() {
    const wide = [...document.querySelectorAll("table, .katex-display")].map((element) => [
      element,
      element.parentElement.clientWidth / element.scrollWidth,
    ]);
    for (const [element, scale] of wide) if (scale < 1) element.style.zoom = 0.99 * scale;
  }

  function markShort(selector, height) {
    const short = [...document.querySelectorAll(selector)].filter((element) => box(element).height < height);
    for (const element of short) element.classList.add("short");
  }

  // A figure that just misses the foot of a page is made small enough to fit there.
  function fillGaps(chapter) {
    const images = [...chapter.querySelectorAll("img")].filter((image) => box(image).height);
    for (const image of images) image.style.maxHeight = "";
    for (const image of images) {
      const { top, height } = box(image);
      if (top - box(chapter).top > HEIGHT / 3) continue;
      const figure = image.closest("figure") ?? image;
      const { page } = end(figure, chapter);
      image.style.maxHeight = `${SMALLEST * height}px`;
      const shrunk = end(figure, chapter);
      const gap = shrunk.room + box(figure).height;
      const helps = shrunk.page < page && gap > HEIGHT / 5;
      image.style.maxHeight = helps ? `${Math.min(height, SMALLEST * height + shrunk.room - 8)}px` : "";
    }
  }

  // A last page of a few lines is saved, where slightly closer lines will do it.
  function countPages(chapter) {
    const fitted = (lineHeight) => {
      chapter.style.lineHeight = lineHeight;
      fillGaps(chapter);
      return end(chapter.lastElementChild, chapter);
    };
    const { page, room } = fitted("");
    if (page === 0 || room < HEIGHT / 2) return page + 1;
    const closer = fitted("1.32");
    return (closer.page < page ? closer : fitted("")).page + 1;
  }

  addStyle(`
    @page { size: ${WIDTH + 144}px ${HEIGHT + 159}px; margin: 80px 72px 79px; }
    body { width: ${WIDTH}px; }
    .in-columns { height: ${HEIGHT}px; columns: 1; column-gap: 0; column-fill: auto; contain: strict; }
  `);
  await document.fonts.ready;
  narrowWhatIsTooWide();
  markShort("table", HEIGHT / 3);
  markShort(".cell_input", HEIGHT / 10);

  const chapters = [...document.querySelectorAll("[data-head]")];
  const numbers = new Map();
  let first = 1;
  for (const chapter of chapters) chapter.classList.add("in-columns");
  for (const chapter of chapters) {
    const pages = countPages(chapter);
    for (const title of chapter.querySelectorAll("article h1"))
      numbers.set(title.closest("article").id, first + end(title, chapter).page);
    first += pages;
  }
  for (const slot of document.querySelectorAll("[data-page-of]")) slot.textContent = numbers.get(slot.dataset.pageOf);

  const heads = chapters.map((chapter, index) => {
    chapter.classList.remove("in-columns");
    chapter.style.page = `chapter-${index}`;
    const [left, right] = [chapter.dataset.part ?? "", chapter.dataset.head].map(CSS.escape);
    return `@page chapter-${index} { @top-left { content: "${left}"; } @top-right { content: "${right}"; } }`;
  });
  addStyle(heads.join("\n"));
}
