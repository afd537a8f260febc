// An element as a skill remembers it, which must still pick it out after the page has been redesigned.

import { captionOf, elementOf, handleOf } from "../a11y/handles.js";
import { roleOf } from "../a11y/roles.js";
import { isRendered } from "../a11y/visibility.js";
import { attribute, collapseWhitespace, inputType, queryAll, textContent } from "../core/dom.js";
import { allRoots } from "../core/tree.js";
import { surroundings } from "./targets.js";

/** @param {string} text */
const loose = (text) => collapseWhitespace(text).toLowerCase();

/** @param {Element} element */
const fingerprintOf = (element) => ({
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
export function fingerprint({ id }) {
  const found = fingerprintOf(elementOf(id));
  return { ...found, among: alike(found).length };
}

/** @type {import("../protocol.d.ts").Operations["findByFingerprint"]} */
export const findByFingerprint = (wanted) => {
  const found = alike(wanted);
  return found.slice(0, 500).map((element) => [handleOf(element), { ...fingerprintOf(element), among: found.length }]);
};
