// Nothing is cut off, on any data: a full slide is set smaller, and past that runs on to another.
const LEGIBLE = 70; // percent of the usual size
const PIECES = ":scope > :not(ul, :has(tbody)), :scope > ul > li, tbody > tr";

const tooTall = (body) => body.scrollHeight > body.clientHeight + 1;
const tooWide = (body) => body.scrollWidth > body.clientWidth + 1;

function shrink(body, least) {
  for (let size = 100; size >= least; size -= 5) {
    body.style.fontSize = `${size}%`;
    if (!tooTall(body) && !tooWide(body)) return;
  }
}

// Whether the text beneath a figure leaves its labels too small.
function squeezed(body) {
  const picture = body.querySelector("figure:not(:last-child) > svg");
  if (!picture) return false;
  return (picture.dataset.smallest * picture.clientHeight) / picture.viewBox.baseVal.height < 15;
}

function drop(piece) {
  const holder = piece.closest(".slide-body > *");
  piece.remove();
  if (!holder.querySelector("li, tbody > tr")) holder.remove();
}

function fit(slide) {
  const body = slide.querySelector(".slide-body");
  shrink(body, LEGIBLE);
  if (tooWide(body)) {
    body.classList.add("wrapped");
    shrink(body, LEGIBLE);
  }
  const pieces = [...body.querySelectorAll(PIECES)];
  if ((tooTall(body) || squeezed(body)) && pieces.length > 1) {
    const next = slide.cloneNode(true);
    const half = Math.ceil(pieces.length / 2);
    pieces.slice(half).forEach(drop);
    [...next.querySelector(".slide-body").querySelectorAll(PIECES)].slice(0, half).forEach(drop);
    slide.after(next);
    [slide, next].forEach(fit);
  } else if (tooTall(body) || tooWide(body)) {
    shrink(body, 30);
  }
}

document.body.getBoundingClientRect(); // a layout, which starts to load the formulas' fonts
document.fonts.ready.then(() => {
  document.querySelectorAll(".slides > section").forEach(fit);
  Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    center: false,
    controls: false,
    display: "flex",
    hash: true,
    slideNumber: "c/t",
    transition: "none",
    scrollActivationWidth: null,
  });
});
