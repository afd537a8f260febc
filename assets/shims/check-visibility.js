// Element.checkVisibility().

import { computedStyle, isConnected } from "../page/dom.js";
import { climb } from "../page/tree.js";
import { defineMissing } from "./define.js";

defineMissing(Element.prototype, {
  /** @param {CheckVisibilityOptions} [options] */
  checkVisibility(options = {}) {
    if (!isConnected(this) || computedStyle(this).display === "contents") return false;
    if ((options.visibilityProperty || options.checkVisibilityCSS) && computedStyle(this).visibility !== "visible")
      return false;
    const byOpacity = options.opacityProperty || options.checkOpacity;
    return !climb(
      this,
      (at) => computedStyle(at).display === "none" || (byOpacity && computedStyle(at).opacity === "0"),
    );
  },
});
