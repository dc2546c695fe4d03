// The files that a reader can keep: a picture that explains itself, and a table.

function download(blob, name) {
  const address = URL.createObjectURL(blob);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

const fileName = (kind, words, ending) =>
  `${[kind, ...words].join(" ").match(/[\p{L}\p{N}]+(\.\d+)?/gu).join("-").slice(0, 80)}.${ending}`;

/** Rows as CSV, with an apostrophe before text that a spreadsheet would take for a formula. */
function csvFile(rows) {
  // In many countries a spreadsheet starts a new cell at a semicolon, even between these quotes.
  const quoted = (text) => `"${text.replace(/(^|[;\t\r\n])(?=[\s"]*[=+\-@])/g, "$1'").replaceAll('"', '""')}"`;
  const cell = (value) => (typeof value === "string" ? quoted(value) : value);
  const text = rows.map((row) => `${row.map(cell).join(",")}\n`).join("");
  // The byte-order mark is what makes Excel read UTF-8.
  return new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
}

/** Where each of some widths starts, as [x, row], when they are set in rows of at most `room`. */
function flow(widths, room) {
  let [x, row] = [0, 0];
  return widths.map((width) => {
    if (x > 0 && x + width > room) [x, row] = [0, row + 1];
    x += width;
    return [x - width, row];
  });
}

/** A canvas with the title and caption, the picture and its key, on the page's ground. */
function captioned(picture, title, caption, key, theme) {
  const [size, margin, leading, sharpness] = [720, 24, 20, 2.5];
  const canvas = el("canvas");
  const pen = canvas.getContext("2d");
  const font = (pen.font = `14px ${FONT}`);
  const widthOf = (text) => pen.measureText(text).width;
  const lines = caption.flatMap((sentence) => {
    const words = sentence.split(" ").map((word) => `${word} `);
    const rows = [];
    flow(words.map(widthOf), size).forEach(([, row], k) => (rows[row] = (rows[row] ?? "") + words[k]));
    return rows.map((row) => row.trim());
  });
  const places = flow(key.map(({ words }) => widthOf(words) + 32), size);
  const pictureTop = 36 + leading * lines.length;
  const keyTop = pictureTop + size + leading;
  canvas.width = sharpness * (size + 2 * margin);
  canvas.height = sharpness * (keyTop + leading * (places.at(-1)?.[1] ?? 0) + 2 * margin);

  pen.fillStyle = theme.page;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(sharpness, sharpness);
  pen.translate(margin, margin);
  Object.assign(pen, { fillStyle: theme.text, textBaseline: "middle", font: `700 19px ${FONT}` });
  pen.fillText(title, 0, 8, size);
  pen.font = font;
  lines.forEach((line, k) => pen.fillText(line, 0, 34 + leading * k, size));
  key.forEach(({ colour, words, line }, k) => {
    const [x, y] = [places[k][0], keyTop + leading * places[k][1]];
    pen.fillStyle = colour;
    if (line) pen.fillRect(x - 1, y - 1.5, 12, 3);
    else {
      dot(pen, x + 5, y, 5);
      pen.fill();
    }
    pen.fillStyle = theme.text;
    pen.fillText(words, x + 15, y, size - 15);
  });
  pen.translate(size / 2, pictureTop + size / 2);
  pen.beginPath();
  pen.rect(-size / 2, -size / 2, size, size);
  pen.clip();
  picture.paintOn(pen, size);
  return canvas;
}
