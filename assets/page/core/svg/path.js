// Path data as straight lines, which is all that measuring and hit testing need.

/** @typedef {[number, number]} Vertex */
/** @typedef {Vertex[]} Stroke The vertices of one subpath. A closed one ends where it began. */

/** A multiple of four, so that the extremes of a circle are among its vertices. */
const CURVE_STEPS = 48;
/** @type {Record<string, number>} */
const ARITY = { m: 2, l: 2, h: 1, v: 1, c: 6, s: 4, q: 4, t: 2, a: 7, z: 0 };

/** @type {(text: string | null) => number[]} */
export const numbersIn = (text) => (text?.match(/[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi) ?? []).map(Number);

/**
 * The vertices after the first, of a curve that is `at(share)` for shares from 0 to 1.
 * @type {(at: (share: number) => Vertex) => Vertex[]}
 */
const sample = (at) => Array.from({ length: CURVE_STEPS }, (_, step) => at((step + 1) / CURVE_STEPS));

/** @type {(from: Vertex, to: Vertex, share: number) => Vertex} */
export const between = ([x1, y1], [x2, y2], share) => [x1 + (x2 - x1) * share, y1 + (y2 - y1) * share];

/** @type {(controls: Vertex[], share: number) => Vertex} */
function onBezier(controls, share) {
  if (controls.length === 1) return controls[0];
  const closer = controls.slice(1).map((next, i) => between(controls[i], next, share));
  return onBezier(closer, share);
}

/**
 * The arc is solved on the unit circle, in a plane in which its ellipse is upright and round.
 * @type {(from: Vertex, to: Vertex, shape: number[]) => Vertex[]}
 */
function arc(from, to, [width, height, degrees, isLarge, isClockwise]) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  const [dx, dy] = [(to[0] - from[0]) / 2, (to[1] - from[1]) / 2];
  const [x, y] = [(dx * cos + dy * sin) / Math.abs(width), (dy * cos - dx * sin) / Math.abs(height)];
  if (!Number.isFinite(x + y) || (x === 0 && y === 0)) return [to];
  // Radii too short to span the chord grow until they do.
  const growth = Math.max(1, Math.hypot(x, y));
  const smallHalf = Math.asin(Math.min(1, Math.hypot(x, y)));
  const way = isClockwise ? 1 : -1;
  const half = way * (isLarge ? Math.PI - smallHalf : smallHalf);
  const start = Math.atan2(y, x) - (way * Math.PI) / 2 - half;
  const curve = sample((share) => {
    const angle = start + 2 * half * share;
    const across = (Math.cos(angle) - Math.cos(start)) * Math.abs(width) * growth;
    const down = (Math.sin(angle) - Math.sin(start)) * Math.abs(height) * growth;
    return [from[0] + across * cos - down * sin, from[1] + across * sin + down * cos];
  });
  return [...curve.slice(0, -1), to];
}

/**
 * The two flags of an arc are single digits, which need nothing between them and the next number.
 * @param {string} text
 */
function arcNumbersIn(text) {
  /** @type {number[]} */
  const found = [];
  const [number, flag] = [/[\s,]*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)/iy, /[\s,]*([01])/y];
  for (let at = 0; ; ) {
    const next = found.length % 7 === 3 || found.length % 7 === 4 ? flag : number;
    next.lastIndex = at;
    const match = next.exec(text);
    if (!match) return found;
    found.push(Number(match[1]));
    at = next.lastIndex;
  }
}

/**
 * Each command with one set of arguments.
 * @type {(data: string) => [string, number[]][]}
 */
function commandsIn(data) {
  return Array.from(data.matchAll(/([mlhvcsqtaz])([^mlhvcsqtaz]*)/gi)).flatMap(([, letter, rest]) => {
    const arity = ARITY[letter.toLowerCase()];
    const numbers = arity === 7 ? arcNumbersIn(rest) : numbersIn(rest);
    const repeated = { m: "l", M: "L" }[letter] ?? letter;
    /** @type {(_: unknown, i: number) => [string, number[]]} */
    const nth = (_, i) => [i === 0 ? letter : repeated, numbers.slice(i * arity, (i + 1) * arity)];
    return Array.from({ length: arity === 0 ? 1 : Math.floor(numbers.length / arity) }, nth);
  });
}

/** @type {(data: string) => Stroke[]} */
export function flatten(data) {
  /** @type {Stroke[]} */
  const strokes = [];
  /** @type {Vertex} */
  let pen = [0, 0];
  /** @type {Vertex[]} */
  let lastCurve = [];
  for (const [letter, numbers] of commandsIn(data)) {
    const kind = letter.toLowerCase();
    const [left, top] = kind === letter ? pen : [0, 0];
    /** @type {(at: number) => Vertex} */
    const vertex = (at) => [left + numbers[at], top + numbers[at + 1]];
    if (kind === "m") strokes.push([]);
    const stroke = strokes.at(-1);
    if (!stroke) break;
    /** @type {Vertex[]} */
    let curve = [];
    if (kind === "z") stroke.push(stroke[0]);
    else if (kind === "h") stroke.push([left + numbers[0], pen[1]]);
    else if (kind === "v") stroke.push([pen[0], top + numbers[0]]);
    else if (kind === "a") stroke.push(...arc(pen, vertex(5), numbers));
    else if (kind === "m" || kind === "l") stroke.push(vertex(0));
    else {
      const given = Array.from({ length: numbers.length / 2 }, (_, i) => vertex(2 * i));
      const continues = lastCurve.length === given.length + 2;
      const mirrored = continues ? between(lastCurve[lastCurve.length - 2], pen, 2) : pen;
      curve = kind === "s" || kind === "t" ? [pen, mirrored, ...given] : [pen, ...given];
      stroke.push(...sample((share) => onBezier(curve, share)));
    }
    lastCurve = curve;
    pen = stroke[stroke.length - 1];
  }
  return strokes;
}

/** @type {(strokes: Stroke[]) => [Vertex, Vertex][]} */
export const edgesOf = (strokes) => strokes.flatMap((stroke) => stroke.slice(1).map((to, i) => [stroke[i], to]));

/** @type {(edge: [Vertex, Vertex]) => number} */
export const lengthOf = ([from, to]) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/** @type {(strokes: Stroke[], point: Vertex, evenOdd: boolean) => boolean} */
export function encloses(strokes, [x, y], evenOdd) {
  let turns = 0;
  for (const stroke of strokes) {
    stroke.forEach(([x1, y1], i) => {
      const [x2, y2] = stroke[(i + 1) % stroke.length];
      if (y1 <= y !== y2 <= y && x < x1 + ((x2 - x1) * (y - y1)) / (y2 - y1)) turns += y2 > y1 ? 1 : -1;
    });
  }
  return (evenOdd ? turns % 2 : turns) !== 0;
}

/** @type {(strokes: Stroke[], point: Vertex, reach: number) => boolean} */
export const passesNear = (strokes, point, reach) =>
  edgesOf(strokes).some(([from, to]) => {
    const along = (point[0] - from[0]) * (to[0] - from[0]) + (point[1] - from[1]) * (to[1] - from[1]);
    const nearest = between(from, to, Math.min(1, Math.max(0, along / lengthOf([from, to]) ** 2 || 0)));
    return lengthOf([nearest, point]) <= reach;
  });
