// `for await` over a ReadableStream.

import { defineMissing, lacks } from "../page/core/define.js";

if (lacks(ReadableStream.prototype, "values")) {
  defineMissing(ReadableStream.prototype, {
    async *values({ preventCancel = false } = {}) {
      const reader = this.getReader();
      try {
        for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
      } finally {
        // Cancelling a stream that has ended does nothing, and one that has failed has thrown its error already.
        if (!preventCancel) await reader.cancel().catch(() => {});
        reader.releaseLock();
      }
    },
  });
  const values = Reflect.get(ReadableStream.prototype, "values");
  Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, {
    value: values,
    writable: true,
    configurable: true,
  });
}
