// Fields that take the keys unseen, while the page draws something else in their place.

import { attribute, hasAttribute, inputType, tagOf } from "../core/dom.js";
import { box, isVisibilityOn, positionOf } from "../core/memo.js";
import { parentOf } from "../core/tree.js";
import { isBoxVisible, isTransparent } from "./visibility.js";

/** @param {Element} element */
const isTiny = (element) => Math.min(box(element).width, box(element).height) <= 1;

/**
 * This editor keeps the text around its caret in the field, for screen readers.
 * @param {Element} field
 */
export const mirrorsItsEditor = (field) => attribute(field, "aria-roledescription") === "editor";

/**
 * A code editor or a terminal draws its own text, and takes the keys in a text area that cannot be seen.
 * @param {Element} field
 */
export function isEditorInput(field) {
  if (tagOf(field) !== "textarea" || !isVisibilityOn(field)) return false;
  if (mirrorsItsEditor(field)) return isTiny(field);
  // A field with a name is a form's, such as one that is hidden to catch robots.
  if (hasAttribute(field, "name") || positionOf(field) !== "absolute") return false;
  return isTiny(field) || isTransparent(field) || isTiny(parentOf(field) ?? field);
}

/**
 * What is drawn for such a field. A slider, too, is often a native one that is clipped away, inside a thumb that shows.
 * @type {(field: Element) => Element | null}
 */
export function customWidgetOf(field) {
  if (!isEditorInput(field) && !(inputType(field) === "range" && !isBoxVisible(field) && isVisibilityOn(field)))
    return null;
  const wrapper = parentOf(field);
  const around = [wrapper, wrapper && parentOf(wrapper)];
  return around.find((at) => at && tagOf(at) !== "body" && isBoxVisible(at) && !isTiny(at)) ?? null;
}
