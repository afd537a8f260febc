// Popovers. An open one carries an attribute, which engine.css and the page's `:popover-open` rules go by.

import { attribute, dispatch, elementById, listen, onTrusted, pathOf, rootOf } from "../page/dom.js";
import { isWithin } from "../page/tree.js";
import { defineMissing, lacks } from "./define.js";
import { redefinePseudoClass } from "./selectors.js";

const OPEN = "data-popover-open";
const { setTimeout: later } = window;

/**
 * The open popovers that close by themselves, each inside or opened from the one before it.
 * @type {{ popover: HTMLElement, invoker: Element | null, focused: Element | null }[]}
 */
let stack = [];
/** @type {WeakMap<Element, Element | null>} */
const assignedTargets = new WeakMap();

/** @param {Element} element */
function kindOf(element) {
  const stated = attribute(element, "popover")?.toLowerCase() ?? null;
  return stated === null || stated === "hint" ? stated : stated === "" || stated === "auto" ? "auto" : "manual";
}

/** @param {CSSStyleSheet | CSSRule | null} parent */
function translateRules(parent) {
  try {
    const { cssRules, styleSheet } = /** @type {CSSStyleSheet & CSSImportRule} */ (parent);
    if (styleSheet) translateRules(styleSheet);
    for (const rule of /** @type {CSSStyleRule[]} */ (Array.from(cssRules ?? []))) {
      if (rule.selectorText?.includes(":popover-open"))
        rule.selectorText = rule.selectorText.replaceAll(":popover-open", `[${OPEN}]`);
      translateRules(rule);
    }
  } catch {
    // A sheet from another origin cannot be read.
  }
}

/**
 * Until a popover opens, the engine is right that `:popover-open` matches nothing, so no page pays for this before.
 * @param {Element} popover
 */
function teachSelectors(popover) {
  const root = rootOf(popover);
  for (const sheet of [...Array.from(root.styleSheets), ...(root.adoptedStyleSheets ?? [])]) translateRules(sheet);
  redefinePseudoClass(":popover-open", `[${OPEN}]`);
}

/** @type {(popover: HTMLElement, open: boolean, invoker?: Element | null) => boolean} */
function setOpen(popover, open, invoker = null) {
  if (kindOf(popover) === null) throw new DOMException("The element is not a popover.", "NotSupportedError");
  if (popover.hasAttribute(OPEN) === open) return open;
  if (open && !popover.isConnected) throw new DOMException("The popover is not in a document.", "InvalidStateError");
  const states = { oldState: open ? "closed" : "open", newState: open ? "open" : "closed", source: invoker };
  if (!dispatch(popover, new ToggleEvent("beforetoggle", { ...states, cancelable: open }))) return false;

  const place = stack.findIndex((entry) => entry.popover === popover);
  if (place >= 0) {
    closeFrom(place + 1);
    const focused = stack.pop()?.focused;
    if (focused instanceof HTMLElement && popover.contains(document.activeElement)) focused.focus();
  }
  if (open && kindOf(popover) !== "manual") {
    if (kindOf(popover) === "auto") closeFrom(depthOf([popover, invoker]));
    stack.push({ popover, invoker, focused: document.activeElement });
  }
  if (open) teachSelectors(popover);
  popover.toggleAttribute(OPEN, open);
  if (open) /** @type {HTMLElement | null} */ (popover.querySelector("[autofocus]"))?.focus();
  later(() => dispatch(popover, new ToggleEvent("toggle", states)));
  return open;
}

/**
 * How many popovers of the stack must stay open for these elements to show.
 * @param {(Element | null)[]} elements
 */
const depthOf = (elements) =>
  stack.findLastIndex(({ popover }) => elements.some((element) => isWithin(element, popover))) + 1;

/** @param {number} depth */
function closeFrom(depth) {
  for (const { popover } of stack.slice(depth).reverse()) {
    if (kindOf(popover) !== null) setOpen(popover, false);
  }
  stack = stack.slice(0, depth);
}

/** @param {Element} invoker */
function targetOf(invoker) {
  const id = invoker.isConnected ? attribute(invoker, "popovertarget") : null;
  return id ? elementById(rootOf(invoker), id) : (assignedTargets.get(invoker) ?? null);
}

/** @param {Event} event */
const invokerIn = (event) =>
  /** @type {HTMLButtonElement | undefined} */ (
    pathOf(event).find((at) => (at instanceof HTMLButtonElement || at instanceof HTMLInputElement) && targetOf(at))
  );

/** @param {Event} event */
function activate(event) {
  const invoker = invokerIn(event);
  const popover = invoker && targetOf(invoker);
  if (!(popover instanceof HTMLElement) || !invoker || kindOf(popover) === null || event.defaultPrevented) return;
  if (invoker.form && invoker.type === "submit") return;
  const action = attribute(invoker, "popovertargetaction");
  setOpen(popover, action === "show" || (action !== "hide" && !popover.hasAttribute(OPEN)), invoker);
}

/** @param {Event} event */
function dismiss(event) {
  if (stack.length === 0) return;
  const invoker = invokerIn(event);
  closeFrom(depthOf([/** @type {Element} */ (pathOf(event)[0]), invoker ? targetOf(invoker) : null]));
}

if (lacks(HTMLElement.prototype, "popover")) {
  defineMissing(HTMLElement.prototype, {
    get popover() {
      return kindOf(this);
    },
    set popover(kind) {
      if (kind === null) this.removeAttribute("popover");
      else this.setAttribute("popover", kind);
    },
    /** @param {{ source?: Element }} [options] */
    showPopover(options) {
      setOpen(this, true, options?.source);
    },
    hidePopover() {
      setOpen(this, false);
    },
    /** @param {boolean | { force?: boolean }} [options] */
    togglePopover(options) {
      return setOpen(this, (typeof options === "object" ? options?.force : options) ?? !this.hasAttribute(OPEN));
    },
  });
  for (const { prototype } of [HTMLButtonElement, HTMLInputElement]) {
    defineMissing(/** @type {HTMLElement} */ (prototype), {
      get popoverTargetElement() {
        return targetOf(this);
      },
      set popoverTargetElement(popover) {
        assignedTargets.set(this, popover);
        if (popover) this.setAttribute("popovertarget", "");
        else this.removeAttribute("popovertarget");
      },
      get popoverTargetAction() {
        return /^(show|hide)$/.exec(attribute(this, "popovertargetaction") ?? "")?.[0] ?? "toggle";
      },
      set popoverTargetAction(action) {
        this.setAttribute("popovertargetaction", action);
      },
    });
  }
  listen(window, "click", activate);
  onTrusted("pointerdown", dismiss);
  listen(window, "keydown", (event) => {
    if (event.key === "Escape" && !event.defaultPrevented && stack.length > 0) closeFrom(stack.length - 1);
  });
}
