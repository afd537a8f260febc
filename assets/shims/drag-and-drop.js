// HTML drag and drop within one document, driven by the real mouse. Its events are not trusted.

import { defineMissing } from "../page/core/define.js";
import { attribute, dispatch, hasAttribute, onTrusted, tagOf } from "../page/core/dom.js";
import { closestWhere, elementAt } from "../page/core/tree.js";

/** How far the pointer moves before a press becomes a drag. */
const THRESHOLD = 4;

/** @type {{ source: Element, press: MouseEvent, data: DataTransfer | null, over: Element | null, accepted: boolean, isCancelled?: boolean } | null} */
let drag = null;
/** @type {"none" | "dropped" | "refused"} */
let outcome = "none";

/** How the last press ended, as far as drag and drop goes. */
export const dragOutcome = () => outcome;

/** The drag that is under way, as JSON: the effects that it allows, and each format with its text. */
export function draggedData() {
  const data = drag?.data;
  return data ? JSON.stringify([data.effectAllowed, data.types.map((type) => [type, data.getData(type)])]) : "";
}

/** Makes the coming release drop nothing. */
export function cancelDrag() {
  if (drag) drag.isCancelled = true;
}

class DragEvent extends MouseEvent {
  #data;

  /**
   * @param {string} type
   * @param {DragEventInit} [init]
   */
  constructor(type, init = {}) {
    super(type, init);
    this.#data = init.dataTransfer ?? null;
  }

  get dataTransfer() {
    return this.#data;
  }
}

/** @param {Element} element */
function isDraggable(element) {
  const stated = attribute(element, "draggable");
  return (
    stated === "true" ||
    (stated !== "false" && (tagOf(element) === "img" || (tagOf(element) === "a" && hasAttribute(element, "href"))))
  );
}

/**
 * @param {string} type
 * @param {Element} target
 * @param {MouseEvent} mouse
 * @param {Element | null} [relatedTarget]
 * @returns {boolean} Whether the page cancelled the event.
 */
function fire(type, target, mouse, relatedTarget = null) {
  const { clientX, clientY, screenX, screenY, altKey, ctrlKey, metaKey, shiftKey, buttons } = mouse;
  const cancelable = type !== "dragleave" && type !== "dragend";
  const init = {
    clientX,
    clientY,
    screenX,
    screenY,
    altKey,
    ctrlKey,
    metaKey,
    shiftKey,
    buttons,
    relatedTarget,
    view: window,
  };
  return !dispatch(
    target,
    new DragEvent(type, { ...init, bubbles: true, composed: true, cancelable, dataTransfer: drag?.data }),
  );
}

/** @param {MouseEvent} event */
function press(event) {
  outcome = "none";
  const source = event.button === 0 ? closestWhere(elementAt(event.clientX, event.clientY), isDraggable) : null;
  drag = source && { source, press: event, data: null, over: null, accepted: false };
}

/** @param {MouseEvent} event */
function move(event) {
  if (!drag) return;
  if (!drag.data) {
    if (
      drag.press.defaultPrevented ||
      Math.hypot(event.clientX - drag.press.clientX, event.clientY - drag.press.clientY) < THRESHOLD
    )
      return;
    drag.data = new DataTransfer();
    const { href, src } = /** @type {HTMLAnchorElement & HTMLImageElement} */ (drag.source);
    if (href ?? src) for (const format of ["text/uri-list", "text/plain"]) drag.data.setData(format, href ?? src);
    if (fire("dragstart", drag.source, event)) {
      drag = null;
      return;
    }
  } else event.stopImmediatePropagation();
  fire("drag", drag.source, event);
  const over = elementAt(event.clientX, event.clientY);
  if (over !== drag.over) {
    if (over) fire("dragenter", over, event, drag.over);
    if (drag.over) fire("dragleave", drag.over, event, over);
    drag.over = over;
  }
  drag.data.dropEffect = drag.data.effectAllowed === "copy" ? "copy" : "move";
  drag.accepted = over !== null && fire("dragover", over, event);
}

/** @param {MouseEvent} event */
function release(event) {
  if (drag?.data) {
    event.stopImmediatePropagation();
    drag.accepted &&= !drag.isCancelled;
    if (!drag.accepted) drag.data.dropEffect = "none";
    if (drag.over) fire(drag.accepted ? "drop" : "dragleave", drag.over, event);
    fire("dragend", drag.source, event);
    outcome = drag.accepted ? "dropped" : "refused";
  }
  drag = null;
}

/** The release that ends a drag is no click. One made by a key has no count. */
function dropClick(/** @type {MouseEvent} */ event) {
  if (outcome === "none" || event.detail === 0) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

if (!("DragEvent" in window)) {
  defineMissing(window, { DragEvent });
  defineMissing(HTMLElement.prototype, {
    get draggable() {
      return isDraggable(/** @type {Element} */ (/** @type {unknown} */ (this)));
    },
    set draggable(value) {
      this.setAttribute("draggable", String(Boolean(value)));
    },
  });
  onTrusted("keydown", (event) => event.key === "Escape" && cancelDrag());
  onTrusted("mousedown", press);
  onTrusted("mousemove", move);
  onTrusted("mouseup", release);
  onTrusted("click", dropClick);
}
