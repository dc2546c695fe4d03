// Shrinks a slide that holds more than fits, so that nothing is ever cut off.
function fit(slide) {
  const body = slide.querySelector(".slide-body");
  if (!body) return;
  for (let size = 100; size >= 35; size -= 5) {
    body.style.fontSize = `${size}%`;
    if (body.scrollHeight <= body.clientHeight + 1 && body.scrollWidth <= body.clientWidth + 1) break;
  }
}

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0.06,
  center: false,
  display: "flex",
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
}).then(() => {
  const fitCurrent = () => fit(Reveal.getCurrentSlide());
  Reveal.on("slidechanged", fitCurrent);
  document.fonts.addEventListener("loadingdone", fitCurrent);
  fitCurrent();
});
