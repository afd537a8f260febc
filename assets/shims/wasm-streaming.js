// WebAssembly from a response that a script made, as loaders do to show progress. The engine would wait for ever.

import { intercept, invoke } from "../page/core/intercept.js";

for (const name of /** @type {const} */ (["compile", "instantiate"])) {
  const fromBytes = WebAssembly[name];
  intercept(WebAssembly, `${name}Streaming`, async (original, receiver, [source, ...rest]) => {
    const response = await source;
    if (!(response instanceof Response) || response.url) return invoke(original, receiver, [response, ...rest]);
    return invoke(fromBytes, receiver, [await response.arrayBuffer(), ...rest]);
  });
}
