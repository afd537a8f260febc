// screen.orientation, for a desktop's screen: it follows the screen's shape, and cannot be turned or locked.

import { defineMissing, lacks } from "../page/core/define.js";
import { dispatch, listen } from "../page/core/dom.js";

function install() {
  const currentType = () => (screen.width < screen.height ? "portrait-primary" : "landscape-primary");

  class ScreenOrientation extends EventTarget {
    /** @type {((event: Event) => void) | null} */
    onchange = null;

    constructor() {
      super();
      listen(this, "change", (event) => this.onchange?.(event));
      let announced = currentType();
      listen(window, "resize", () => {
        if (announced === currentType()) return;
        announced = currentType();
        dispatch(this, new Event("change"));
      });
    }

    get type() {
      return currentType();
    }

    get angle() {
      return 0;
    }

    async lock() {
      throw new DOMException("This screen's orientation cannot be locked.", "NotSupportedError");
    }

    unlock() {}
  }

  /** @type {ScreenOrientation | undefined} */
  let orientation;
  defineMissing(Screen.prototype, {
    get orientation() {
      orientation ??= new ScreenOrientation();
      return orientation;
    },
  });
}

if (lacks(Screen.prototype, "orientation")) install();
