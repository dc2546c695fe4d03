// A range input under a small chart of one value a stop, with buttons that step and play.

/** Words under the track, each at a [position in stops, words]. Where they would touch, only some are written. */
function scaleMarks(marks, last) {
  const spans = marks.map(([at, words]) => el("span", { style: `left: ${(100 * at) / last}%` }, el("span", {}, words)));
  const element = el(".marks", { "aria-hidden": "true" }, spans);
  new ResizeObserver(() => {
    const apart = (element.clientWidth * (marks.at(-1)[0] - marks[0][0])) / last / (marks.length - 1);
    const every = [1, 2, 5, 10].find((count) => count * apart >= 34) ?? 20;
    spans.forEach((span, k) => (span.firstChild.hidden = k % every > 0));
  }).observe(element);
  return element;
}

/** Without two `marks`, the ends are labelled. Play waits while `held()`. */
function slider({ label, labels, marks = [], held, onMove }) {
  const last = labels.length - 1;
  const input = el("input", { type: "range", min: 0, max: last, autocomplete: "off", "aria-label": label });
  const bars = labels.map(() => el("span"));
  let timer = null;
  const play = button("Play", () => setPlaying(!timer), { class: "play" });
  const step = (by) => goTo(clamp(input.valueAsNumber + by, 0, last));
  const back = button("‹", () => step(-1), { class: "step", "aria-label": "Step back" });
  const forward = button("›", () => step(1), { class: "step", "aria-label": "Step forward" });

  function moveTo(stop) {
    input.value = stop;
    input.setAttribute("aria-valuetext", labels[stop]);
    back.setAttribute("aria-disabled", stop === 0);
    forward.setAttribute("aria-disabled", stop === last);
    bars.forEach((bar, k) => bar.classList.toggle("now", k === stop));
    onMove(stop);
  }
  function goTo(stop) {
    setPlaying(false);
    moveTo(stop);
  }
  function setPlaying(playing) {
    clearInterval(timer);
    timer = playing ? setInterval(advance, clamp(16000 / last, 200, 900)) : null;
    play.textContent = playing ? "Pause" : "Play";
    if (playing && input.valueAsNumber === last) moveTo(0);
  }
  function advance() {
    if (!input.isConnected) return setPlaying(false);
    if (held()) return;
    if (input.valueAsNumber + 1 >= last) goTo(last);
    else moveTo(input.valueAsNumber + 1);
  }
  input.addEventListener("input", () => goTo(input.valueAsNumber));
  function chart(values) {
    const top = Math.max(...values) || 1;
    bars.forEach((bar, k) => (bar.style.height = `${(100 * values[k]) / top}%`));
  }
  const ends = el(".ends", { "aria-hidden": "true" }, el("span", {}, labels[0]), el("span", {}, labels[last]));
  const track = el(".track", { style: `--stops: ${Math.max(last, 1)}` },
    el(".bars", {}, bars), input, marks.length > 1 ? scaleMarks(marks, last) : ends);
  return { element: el(".slider", {}, el(".steps", {}, back, play, forward), track), chart, goTo, playing: () => Boolean(timer) };
}
