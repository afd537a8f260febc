// document.fonts.check(): whether text in this font can be drawn without waiting for a file.

import { defineMissing } from "../page/core/define.js";
import { createElement } from "../page/core/dom.js";

/** @param {string} family */
const plainName = (family) =>
  family
    .trim()
    .replace(/^["']|["']$/g, "")
    .toLowerCase();

defineMissing(FontFaceSet.prototype, {
  /** @param {string} font */
  check(font) {
    const { style } = createElement("span");
    style.font = font;
    if (!style.fontFamily) throw new DOMException(`"${font}" is not a font.`, "SyntaxError");
    const families = style.fontFamily.split(",").map(plainName);
    const faces = Array.from(this).filter((face) => families.includes(plainName(face.family)));
    // A family often has a face for each weight and script, and only those in use are ever loaded.
    return faces.length === 0 || faces.some((face) => face.status === "loaded");
  },
});
