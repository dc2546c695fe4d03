// What a narrow page needs: pictures that enlarge, signs of sideways scrolling, a drawer that closes.
(() => {
  "use strict";
  const ENLARGED = 960; // px, at which a figure's labels are as large as small print
  const article = document.querySelector("article.bd-article");

  function wrap(element, tag, className) {
    const wrapper = Object.assign(document.createElement(tag), { className });
    element.replaceWith(wrapper);
    wrapper.append(element);
    return wrapper;
  }

  /** Keep the classes that site.css draws as a shadow on each side that hides something. */
  function showScrolling(scroller) {
    const frame = wrap(scroller, scroller.matches("span") ? "span" : "div", "scrolls");
    const update = () => {
      const hidden = scroller.scrollWidth - scroller.clientWidth;
      const wide = hidden > 2;
      frame.classList.toggle("wide", wide);
      if (wide) frame.style.setProperty("--caption", `${scroller.querySelector("caption")?.offsetHeight ?? 0}px`);
      frame.classList.toggle("more-left", wide && scroller.scrollLeft > 2);
      frame.classList.toggle("more-right", wide && hidden - scroller.scrollLeft > 2);
    };
    const sizes = new ResizeObserver(() => requestAnimationFrame(update));
    for (const part of [scroller, ...scroller.querySelectorAll("table, img")]) sizes.observe(part);
    scroller.addEventListener("scroll", update, { passive: true });
    document.fonts.ready.then(update);
    return frame;
  }

  /** A tap enlarges a picture in its frame, and what was under the finger stays there. */
  function enlargeOnTap(picture) {
    const link = picture.closest("a") ?? Object.assign(wrap(picture, "a", "image-reference"), { href: picture.src });
    Object.assign(link, { role: "button", ariaExpanded: "false", draggable: false });
    const frame = showScrolling(link);
    frame.classList.add("picture");
    link.addEventListener("keydown", (event) => event.key === " " && (event.preventDefault(), link.click()));
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // opens the file, as any link does
      event.preventDefault();
      const before = picture.getBoundingClientRect();
      const [x, y] = event.detail ? [event.clientX, event.clientY] : [before.left, before.top];
      frame.style.setProperty("--enlarged", `${Math.max(ENLARGED, 1.6 * before.width)}px`);
      link.ariaExpanded = frame.classList.toggle("enlarged");
      const after = picture.getBoundingClientRect();
      const growth = after.width / before.width;
      link.scrollLeft += after.left + growth * (x - before.left) - x;
      scrollBy({ top: after.top + growth * (y - before.top) - y, behavior: "instant" });
    });
  }

  const all = (selector) => [...(article?.querySelectorAll(selector) ?? [])];
  all(".pst-scrollable-table-container, .stocknet-table, .text_html:has(table):not(:has(.stocknet-table)), .math.tex, .highlight > pre").forEach(showScrolling);
  all("a.image-reference > img, img[src*='_images/']:not(a img)").forEach(enlargeOnTap);

  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", ({ target }) => target.closest("a[href]") && drawer.close());
  }
})();
