// Element.checkVisibility().

import { defineMissing } from "../page/core/define.js";
import { computedStyle, isConnected } from "../page/core/dom.js";
import { closestWhere } from "../page/core/tree.js";

defineMissing(Element.prototype, {
  /** @param {CheckVisibilityOptions} [options] */
  checkVisibility(options = {}) {
    if (!isConnected(this) || computedStyle(this).display === "contents") return false;
    if ((options.visibilityProperty || options.checkVisibilityCSS) && computedStyle(this).visibility !== "visible")
      return false;
    const byOpacity = options.opacityProperty || options.checkOpacity;
    return !closestWhere(
      this,
      (at) => computedStyle(at).display === "none" || (byOpacity && computedStyle(at).opacity === "0"),
    );
  },
});
