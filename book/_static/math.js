// A formula that KaTeX cannot read is drawn in red, and the browser tests look for that.
for (const element of document.querySelectorAll(".math.tex")) {
  katex.render(element.textContent, element, {
    displayMode: element.tagName === "DIV",
    throwOnError: false,
    strict: "ignore",
  });
}
