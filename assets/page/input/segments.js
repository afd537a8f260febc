// Dates and times that a page draws as a group with one small field for each part.

import { segmentsOf } from "../a11y/roles.js";
import { attribute, closest, queryAll, tagOf } from "../core/dom.js";

/**
 * The group of segments that `element` is, labels, or is the hidden field of.
 * @param {Element} element
 */
export function segmentGroupFor(element) {
  const id = attribute(element, "id");
  const labelled = id ? queryAll(document, `[role=group][aria-labelledby~="${CSS.escape(id)}"]`) : [];
  const around = tagOf(element) === "input" ? closest(element, "[role=group]") : null;
  return [element, around, ...labelled].find((group) => group && segmentsOf(group).length > 0) ?? null;
}

/**
 * The segments' text with what stands between them, less the marks that fix its direction.
 * @param {Element[]} segments
 */
export function segmentedValue(segments) {
  const range = document.createRange();
  range.setStartBefore(segments[0]);
  range.setEndAfter(segments[segments.length - 1]);
  return range.toString().replace(/\p{Cf}/gu, "");
}
