// Mouse and pointer events on the parts of an `<svg>`.
//
// The engine sends them to the picture as a whole. A copy sent to the part would be untrusted and would reach the
// picture's ancestors twice, so the real event is shown to the part's listeners, and names the part as its target.

import { dispatch, listen, onTrusted, pathOf, tagOf } from "../page/dom.js";
import { invoke } from "../page/realm.js";
import { partAt } from "./svg/shapes.js";
import { holderOf, partsAreUnplaced } from "./svg/space.js";

/** @typedef {{ type: string, listener: any, capture: boolean, once: boolean, signal?: AbortSignal }} Registration */

const REDIRECTED = "pointerdown pointermove pointerup mousedown mousemove mouseup click dblclick contextmenu wheel";
const [CAPTURING, AT_TARGET, BUBBLING] = [1, 2, 3];
const report = window.reportError.bind(window);

/** @type {WeakMap<EventTarget, Registration[]>} */
const registrations = new WeakMap();
/**
 * The part that the pointer is on, and its ancestors below the picture.
 * @type {Element[]}
 */
let hovered = [];
/**
 * Where the button went down. It is a click on a part only if it comes up there too.
 * @type {Element | null}
 */
let pressed = null;

/** @type {(target: EventTarget, type: string, listener: unknown, options: any) => Registration} */
function unregister(target, type, listener, options) {
  const capture = Boolean(typeof options === "object" ? options?.capture : options);
  const isOther = (/** @type {Registration} */ each) =>
    each.type !== type || each.listener !== listener || each.capture !== capture;
  registrations.set(target, registrations.get(target)?.filter(isOther) ?? []);
  return { type, listener, capture, once: Boolean(options?.once), signal: options?.signal };
}

/** @type {(event: Event, name: string, value: unknown) => void} */
const override = (event, name, value) => void Object.defineProperty(event, name, { value, configurable: true });

/** @type {(event: Event, element: Element, capture: boolean) => void} */
function notify(event, element, capture) {
  if (event.cancelBubble) return;
  override(event, "currentTarget", element);
  override(event, "eventPhase", element === event.target ? AT_TARGET : capture ? CAPTURING : BUBBLING);
  const handler = capture ? null : Reflect.get(element, `on${event.type}`);
  const calls = handler ? [() => invoke(handler, element, [event]) === false && event.preventDefault()] : [];
  for (const { type, listener, once, signal, ...phase } of registrations.get(element) ?? []) {
    if (type !== event.type || phase.capture !== capture || signal?.aborted) continue;
    if (once) element.removeEventListener(type, listener, capture);
    calls.push(() =>
      typeof listener === "function" ? invoke(listener, element, [event]) : listener.handleEvent(event),
    );
  }
  for (const call of calls) {
    try {
      call();
    } catch (error) {
      report(error);
    }
  }
  for (const name of ["currentTarget", "eventPhase"]) Reflect.deleteProperty(event, name);
}

/**
 * The part and its ancestors below the picture, from the inside out.
 * @type {(part: Element) => Element[]}
 */
function lineOf(part) {
  const holder = holderOf(part);
  return holder ? [part, ...lineOf(holder)] : [];
}

/** @type {(line: Element[], now: Element, mouse: MouseEvent) => void} */
function hover(line, now, mouse) {
  const before = hovered;
  hovered = line;
  if (before[0] === line[0]) return;
  const [from, to] = [before[0] ?? now, line[0] ?? now];
  const { clientX, clientY, screenX, screenY, buttons } = mouse;
  /** @type {(targets: Element[], kind: string, relatedTarget: Element) => void} */
  const fire = (targets, kind, relatedTarget) => {
    const bubbles = kind === "over" || kind === "out";
    const place = { clientX, clientY, screenX, screenY, buttons, view: window };
    const init = { ...place, relatedTarget, bubbles, composed: bubbles, pointerType: "mouse", isPrimary: true };
    for (const target of targets) {
      dispatch(target, new PointerEvent(`pointer${kind}`, init));
      dispatch(target, new MouseEvent(`mouse${kind}`, init));
    }
  };
  // The engine itself tells the picture, and what is outside it, of the pointer's coming and going.
  if (before.length > 0 || tagOf(now) === "svg") fire([from], "out", to);
  fire(
    before.filter((part) => !line.includes(part)),
    "leave",
    to,
  );
  if (tagOf(now) === "svg") fire([to], "over", from);
  fire(line.filter((part) => !before.includes(part)).reverse(), "enter", from);
}

/** @param {MouseEvent} event */
function redirect(event) {
  const path = pathOf(event);
  const picture = /** @type {Element} */ (path[0]);
  if (!(picture instanceof SVGSVGElement)) {
    if (hovered.length > 0 && picture instanceof Element) hover([], picture, event);
    return;
  }
  const part = partAt(picture, event.clientX, event.clientY);
  const line = lineOf(part);
  if (event.type === "pointermove") hover(line, picture, event);
  if (event.type === "mousedown") pressed = part;
  if (part === picture || (event.type === "click" && pressed !== part)) return;

  // From outside a shadow root, its host stays the target.
  const target = Reflect.getOwnPropertyDescriptor(Event.prototype, "target")?.get;
  const seen = () => (target?.call(event) === picture ? part : target?.call(event));
  Object.defineProperty(event, "target", { get: seen, configurable: true });
  override(event, "composedPath", () => [...line, ...path]);
  /** @param {Event} arrived */
  const descend = (arrived) => {
    if (arrived !== event) return;
    for (const element of line.toReversed()) notify(event, element, true);
    for (const element of line) notify(event, element, false);
  };
  listen(picture, event.type, descend, { capture: true, once: true });
}

if (partsAreUnplaced) {
  Object.assign(SVGElement.prototype, {
    /** @type {(this: Element, type: string, listener: any, options?: any) => void} */
    addEventListener(type, listener, options) {
      EventTarget.prototype.addEventListener.call(this, type, listener, options);
      const registration = unregister(this, type, listener, options);
      if (listener) registrations.get(this)?.push(registration);
    },
    /** @type {(this: Element, type: string, listener: any, options?: any) => void} */
    removeEventListener(type, listener, options) {
      EventTarget.prototype.removeEventListener.call(this, type, listener, options);
      unregister(this, type, listener, options);
    },
  });
  for (const type of REDIRECTED.split(" ")) onTrusted(type, redirect);
}
