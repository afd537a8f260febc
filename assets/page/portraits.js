// An element as a skill remembers it, which must still pick it out after the page has been redesigned.

import { attribute, inputType, queryAll, squeeze, textContent } from "./dom.js";
import { captionOf, elementOf, handleOf } from "./handles.js";
import { roleOf } from "./roles.js";
import { isRendered } from "./seeing.js";
import { surroundings } from "./targets.js";
import { allRoots } from "./tree.js";

/** @param {string} text */
const loose = (text) => squeeze(text).toLowerCase();

/** @param {Element} element */
const portraitOf = (element) => ({
  role: roleOf(element),
  name: captionOf(element),
  field: attribute(element, "name") ?? attribute(element, "id") ?? "",
  around: surroundings(element).slice(" in ".length),
});

/** @param {{ role: string, name: string }} wanted */
function alike({ role, name }) {
  const all = allRoots()
    .flatMap((root) => queryAll(root, "*"))
    .filter((element) => roleOf(element) === role && (isRendered(element) || inputType(element) === "file"))
    .filter((element) => loose(captionOf(element)) === loose(name));
  // A plain wrapper has the same text as the element inside it.
  return name ? all.filter((element, i) => !element.contains(all[i + 1] ?? null) || textContent(element) === "") : all;
}

/** @param {{ id: number }} on */
export function portray({ id }) {
  const portrait = portraitOf(elementOf(id));
  return { ...portrait, among: alike(portrait).length };
}

/** @param {{ role: string, name: string }} wanted */
export const portrayed = (wanted) =>
  alike(wanted)
    .slice(0, 500)
    .map((element) => [handleOf(element), portraitOf(element)]);
