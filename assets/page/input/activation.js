// Which control a click or a key would really activate, and what the page says around it. The browser judges from
// this, and from the request that follows, whether to ask the user.

import { hasPointerCursor, hasPressHandler } from "../a11y/clickable.js";
import { describe } from "../a11y/handles.js";
import { hintOf } from "../a11y/hints.js";
import { authorNameOf, nameOf } from "../a11y/names.js";
import { CONTROL_ROLES, FIELD_ROLES, referredTo, roleOf } from "../a11y/roles.js";
import { fieldValue } from "../a11y/states.js";
import {
  attribute,
  closest,
  collapseWhitespace,
  hasAttribute,
  inputType,
  matches,
  queryAll,
  rootOf,
  tagOf,
  textContent,
} from "../core/dom.js";
import { MASK } from "../core/secrets.js";
import { closestWhere, parentOf } from "../core/tree.js";

/** @typedef {import("../protocol.d.ts").Activation} Activation */

const SUBMITS = "button:not([type=button]):not([type=reset]),input[type=submit],input[type=image]";
const HEADINGS = "h1,h2,h3,h4,h5,h6,legend,[role=heading]";
const PAYMENT_FIELD = /\bcc-|transaction-amount|card.?(number|no\b)|^card\b|cvc|cvv|\biban\b|routing.?number/i;
/** Longer text than this is content, not a caption. */
const MAX_CAPTION = 200;
const MAX_SURROUNDINGS = 400;
const MAX_FIELDS = 30;

/**
 * The control that a press on `element` reaches.
 * @param {Element} element
 */
export function controlAround(element) {
  const owner = closestWhere(element, (at) => CONTROL_ROLES.has(roleOf(at)) || tagOf(at) === "label");
  return owner && tagOf(owner) === "label" ? /** @type {HTMLLabelElement} */ (owner).control : owner;
}

/** @type {(control: Element) => Activation["trigger"]} */
function triggerOf(control) {
  const role = roleOf(control);
  if (role === "link") {
    const goesNowhere = /^\s*(#?$|javascript:)/i.test(attribute(control, "href") ?? "");
    const sends = ["data-method", "data-turbo-method", "hx-post", "hx-delete"].some((name) =>
      hasAttribute(control, name),
    );
    return goesNowhere || sends ? "button" : "link";
  }
  const opensSomething =
    hasAttribute(control, "aria-expanded") || matches(control, "summary, [aria-haspopup]:not([aria-haspopup=false])");
  if (opensSomething || role === "tab" || role === "treeitem") return "link";
  if (role === "button" || role === "menuitem" || !CONTROL_ROLES.has(role)) return "button";
  return ["textbox", "searchbox"].includes(role) ? "editing" : "choice";
}

/** @param {Element} element */
const shownText = (element) => collapseWhitespace(/** @type {HTMLElement} */ (element).innerText ?? "");

/**
 * The dialog's words, or else those of the control's own small part of the page and the heading over it.
 * @type {(control: Element, dialog: Element | null) => string}
 */
function surroundingsOf(control, dialog) {
  const described = referredTo(control, "aria-describedby").map(textContent);
  if (dialog) return [...described, authorNameOf(dialog), shownText(dialog)].join(" ").slice(0, MAX_SURROUNDINGS);
  // Beside other buttons, the words could be about any of them.
  const isOwnPart = (/** @type {Element} */ at) =>
    textContent(at).length <= 2 * MAX_SURROUNDINGS && queryAll(at, "button, a[href], [role=button]").length <= 3;
  let part = control;
  for (let at = parentOf(part); at && tagOf(at) !== "html" && isOwnPart(at); at = parentOf(at)) part = at;
  const section = closest(control, "form, section, main, body");
  const headings = section ? queryAll(section, HEADINGS) : [];
  const heading = headings.findLast((each) => each.compareDocumentPosition(control) & 4);
  const words = [...described, heading ? textContent(heading) : "", part === control ? "" : shownText(part)];
  return collapseWhitespace(words.join(" ")).slice(0, MAX_SURROUNDINGS);
}

/** @type {(form: HTMLFormElement, submitter: Element) => Activation["form"]} */
function describeForm(form, submitter) {
  const fields = /** @type {HTMLInputElement[]} */ (Array.from(form.elements)).filter(
    (field) => FIELD_ROLES.has(roleOf(field)) && inputType(field) !== "hidden",
  );
  const isSent = (/** @type {HTMLInputElement} */ field) =>
    field.name && (field.checked || !["checkbox", "radio"].includes(inputType(field)));
  const shownValue = (/** @type {HTMLInputElement} */ field) =>
    inputType(field) === "password" ? MASK : fieldValue(field) || field.value;
  const { formAction, formMethod } = /** @type {HTMLButtonElement} */ (submitter);
  return {
    method: (hasAttribute(submitter, "formmethod") ? formMethod : form.method).toUpperCase(),
    action: hasAttribute(submitter, "formaction") ? formAction : form.action,
    fields: fields
      .filter(isSent)
      .slice(0, MAX_FIELDS)
      .map((field) => [field.name, shownValue(field)]),
    takesPayment: fields.some((field) => PAYMENT_FIELD.test(`${field.name} ${attribute(field, "autocomplete")}`)),
    signsIn: fields.filter((field) => inputType(field) === "password").length === 1 && fields.length <= 4,
    hasMessage: fields.some((field) => tagOf(field) === "textarea" && field.value !== ""),
  };
}

/** @type {(control: Element, trigger?: Activation["trigger"]) => Activation} */
function activationOf(control, trigger = triggerOf(control)) {
  const isField = FIELD_ROLES.has(roleOf(control));
  const text = isField ? "" : collapseWhitespace(textContent(control));
  const words = [
    nameOf(control),
    text.length <= MAX_CAPTION ? text : "",
    attribute(control, "title") ?? "",
    inputType(control) && !isField ? (attribute(control, "value") ?? "") : "",
    ...queryAll(control, "img[alt]").slice(0, 3).map(nameOf),
  ].filter(Boolean);
  const dialog = closestWhere(control, (at) => roleOf(at).endsWith("dialog"));
  const { form } = /** @type {HTMLButtonElement} */ (control);
  const isPassive = trigger === "link" || trigger === "editing";
  return {
    label: describe(control),
    trigger,
    words,
    icon: words.some((word) => /\p{L}/u.test(word)) ? "" : `${hintOf(control)} ${attribute(control, "class") ?? ""}`,
    surroundings: isPassive ? "" : surroundingsOf(control, dialog),
    isInDialog: dialog !== null,
    form: form && matches(control, SUBMITS) ? describeForm(form, control) : null,
  };
}

/** @param {Element} hit */
export function activatedByClick(hit) {
  const control = controlAround(hit);
  if (control) return activationOf(control);
  // A handler may be anywhere above, so plain text is judged too.
  const pressable = closestWhere(hit, (at) => hasPointerCursor(at) || hasPressHandler(at));
  if (pressable && textContent(pressable).length <= MAX_CAPTION) return activationOf(pressable);
  return activationOf(hit, textContent(hit).length <= MAX_CAPTION ? "button" : "link");
}

/** @type {(focused: Element, key: string) => Activation | null} */
export function activatedByKey(focused, key) {
  const { isContentEditable, form: owner } = /** @type {HTMLInputElement} */ (focused);
  const isInput = inputType(focused) !== "" && roleOf(focused) !== "button";
  const isField = isContentEditable || tagOf(focused) === "textarea" || isInput;
  if (!isField || (key === " " && triggerOf(focused) === "choice"))
    return key === "Enter" || key === " " ? activatedByClick(focused) : null;
  if (key !== "Enter") return null;
  // A chat box of rich text has no form of its own, yet its script sends the one around it.
  const form = isContentEditable ? closestWhere(focused, (at) => tagOf(at) === "form") : owner;
  const isSubmitter = (/** @type {Element} */ button) => /** @type {HTMLButtonElement} */ (button).form === form;
  const submitter = form && queryAll(rootOf(focused), SUBMITS).find(isSubmitter);
  return submitter ? activationOf(submitter) : activationOf(focused, "entry");
}
