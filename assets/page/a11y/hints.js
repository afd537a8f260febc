// A guess at what a control with no name does, from the icon that it shows.

import { attribute, collapseWhitespace, queryAll, textContent } from "../core/dom.js";
import { shorten } from "../core/failure.js";
import { css } from "../core/memo.js";

const ICON_CLASS =
  /(?:^|\s)(?:[\w-]*icon|fa|bi|mdi|lucide|ti|ri|pi|ph)[-_]+([a-z][\w-]*)|(?:^|\s)([a-z][a-z-]*)-(?:icon|button|btn)(?!\S)/gi;
const ONLY_STYLE =
  /^(solid|regular|light|brands|fw|x?s|sm|md|x?l|lg|small|medium|large|only|left|right|icon|button|btn|wrapper|container|svg|root|primary)$/i;
const MAX_CHARS = 40;

/**
 * Whether an icon font draws this word, such as `arrow_back`, as one picture.
 * @type {(text: string, element: Element) => boolean}
 */
export const isIconLigature = (text, element) =>
  /^\s*[a-z0-9_]{2,40}\s*$/.test(text) && /material (icons|symbols)/i.test(css(element, "font-family"));

/** @type {(element: Element) => string | undefined} */
function hintIn(element) {
  const file =
    attribute(element, element.localName === "img" ? "src" : "xlink:href") ??
    (element.localName === "use" ? attribute(element, "href") : null);
  const classes = Array.from((attribute(element, "class") ?? "").matchAll(ICON_CLASS), (match) => match[1] ?? match[2]);
  return (
    (element.localName === "title" && textContent(element)) ||
    (isIconLigature(textContent(element), element) && textContent(element)) ||
    attribute(element, "title") ||
    attribute(element, "data-tooltip") ||
    attribute(element, "data-icon") ||
    file?.match(/[#/]([a-z][\w-]*)(?:\.\w+)?$/i)?.[1] ||
    classes.find((name) => !ONLY_STYLE.test(name)) ||
    attribute(element, "data-testid") ||
    undefined
  );
}

/** @param {Element} control */
export function hintOf(control) {
  const inside = queryAll(control, "*").slice(0, 8);
  return shorten(collapseWhitespace([...inside, control].map(hintIn).find(Boolean) ?? ""), MAX_CHARS);
}
