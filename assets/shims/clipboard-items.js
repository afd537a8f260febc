// navigator.clipboard.read() and write(), for plain text.

import { defineMissing } from "../page/core/define.js";

const TEXT = "text/plain";

// A page that is not secure has no clipboard.
if ("Clipboard" in window) {
  defineMissing(Clipboard.prototype, {
    async read() {
      return [new ClipboardItem({ [TEXT]: new Blob([await this.readText()], { type: TEXT }) })];
    },
    /** @param {ClipboardItem[]} items */
    async write(items) {
      const item = items.find(({ types }) => types.includes(TEXT));
      if (!item) throw new DOMException("Only plain text can be copied.", "NotAllowedError");
      await this.writeText(await (await item.getType(TEXT)).text());
    },
  });
}
