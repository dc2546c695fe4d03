// A series of signed networks: how to read one, and what differs between two.

/** Undoes `three_digits` of packing.py. */
function coefficient(code) {
  const steps = Math.abs(code) - 1;
  return Math.sign(code) * Number(`${(steps % 900) + 100}e${Math.floor(steps / 900) - 20}`);
}

/** A function from a stop to its links and the stocks that are present. */
function networkReader(packed, count) {
  const [incoming, sources, codes] = [packed.incoming, packed.sources, packed.codes].map(unpack);
  const row = (stop) => incoming.subarray(stop * count, (stop + 1) * count);
  const sizes = range(incoming.length / count).map((stop) => row(stop).reduce((sum, n) => sum + Math.max(n, 0), 0));
  function read(stop) {
    let at = sizes.slice(0, stop).reduce((sum, size) => sum + size, 0);
    const [links, present] = [[], []];
    row(stop).forEach((arrows, target) => {
      if (arrows >= 0) present.push(target);
      for (const end = at + arrows; at < end; at++) {
        links.push({ source: sources[at], target, code: codes[at], sign: Math.sign(codes[at]) });
      }
    });
    return { links, present };
  }
  return { read, sizes };
}

function changesBetween(before, now, count) {
  const signs = new Map(before.map(({ source, target, sign }) => [source * count + target, sign]));
  const old = now.map(({ source, target, sign }) => sign * (signs.get(source * count + target) ?? 0));
  const fresh = old.filter((product) => product === 0).length;
  const flipped = old.filter((product) => product < 0).length;
  return `${whole(fresh)} new, ${whole(before.length - now.length + fresh)} gone, ${whole(flipped)} changed sign`;
}

const otherEnd = ({ source, target }, stock) => (source === stock ? target : source);

/** The stocks that some links join to this one, in either direction and by either sign. */
const partnersOf = (stock, links) => new Set(links.map((link) => otherEnd(link, stock)));

/** The members of one collection that another lacks. */
function without(some, others) {
  const held = new Set(others);
  return [...some].filter((member) => !held.has(member));
}
