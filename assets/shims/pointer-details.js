// The parts of mouse and wheel events that sliders, charts and maps read besides the position.

import { defineMissing, lacks } from "../page/core/define.js";
import { onTrusted } from "../page/core/dom.js";

/** The old `wheelDelta` counts 120 for a notch, which is three lines or about 100 pixels. */
const WHEEL_DELTA_PER_UNIT = [-1.2, -40, -120];

/** @type {WeakMap<object, { x: number, y: number }>} */
const movements = new WeakMap();

if (lacks(MouseEvent.prototype, "movementX")) {
  for (const type of /** @type {const} */ (["mousemove", "pointermove"])) {
    /** @type {{ x: number, y: number } | undefined} */
    let last;
    onTrusted(type, (/** @type {MouseEvent} */ event) => {
      if (last) movements.set(event, { x: event.clientX - last.x, y: event.clientY - last.y });
      last = { x: event.clientX, y: event.clientY };
    });
  }
}

/**
 * The event's place in the nearest positioned element, starting from its target.
 * @param {any} event
 */
function layerPoint({ target, clientX, clientY, pageX, pageY }) {
  const isPositioned = target instanceof Element && getComputedStyle(target).position !== "static";
  const layer = isPositioned ? target : target?.offsetParent;
  if (!layer || layer === document.body) return { x: pageX, y: pageY };
  const { left, top } = layer.getBoundingClientRect();
  return { x: Math.round(clientX - left), y: Math.round(clientY - top) };
}

defineMissing(MouseEvent.prototype, {
  get movementX() {
    return movements.get(this)?.x ?? 0;
  },
  get movementY() {
    return movements.get(this)?.y ?? 0;
  },
  get layerX() {
    return layerPoint(this).x;
  },
  get layerY() {
    return layerPoint(this).y;
  },
});

/** @type {(event: any, delta: "deltaX" | "deltaY") => number} */
const wheelDelta = (event, delta) => Math.round(event[delta] * WHEEL_DELTA_PER_UNIT[event.deltaMode]) || 0;

defineMissing(WheelEvent.prototype, {
  get wheelDelta() {
    return wheelDelta(this, "deltaY") || wheelDelta(this, "deltaX");
  },
  get wheelDeltaX() {
    return wheelDelta(this, "deltaX");
  },
  get wheelDeltaY() {
    return wheelDelta(this, "deltaY");
  },
});

defineMissing(Navigator.prototype, { maxTouchPoints: 0 });
