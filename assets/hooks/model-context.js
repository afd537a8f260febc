// WebMCP: the tools that a page offers to agents through `navigator.modelContext`.

import { withSavedMethods } from "../page/core/intercept.js";

/** @typedef {{ name: string, description?: string, inputSchema?: object, annotations?: object, execute: Function }} Tool */

/** @type {Map<string, Tool>} */
const tools = withSavedMethods(Map)();

const modelContext = {
  /** @type {(tool: Tool, options?: { signal?: AbortSignal }) => void} */
  registerTool(tool, options) {
    if (!tool?.name || typeof tool.execute !== "function")
      throw new TypeError("A tool needs a name and an execute function.");
    if (tools.has(tool.name)) throw new DOMException(`There is a tool ${tool.name} already.`, "InvalidStateError");
    if (options?.signal?.aborted) return;
    tools.set(tool.name, tool);
    options?.signal?.addEventListener("abort", () => tools.get(tool.name) === tool && tools.delete(tool.name));
  },
  /** @param {string} name */
  unregisterTool: (name) => void tools.delete(name),
  /** @param {{ tools?: Tool[] }} [context] */
  provideContext(context) {
    tools.clear();
    for (const tool of context?.tools ?? []) modelContext.registerTool(tool);
  },
  clearContext: () => tools.clear(),
};

for (const owner of [Navigator.prototype, Document.prototype]) {
  if (!("modelContext" in owner))
    Object.defineProperty(owner, "modelContext", { configurable: true, get: () => modelContext });
}

/** @param {(tool: Tool) => void} visit */
export const eachTool = (visit) => tools.forEach((tool) => void visit(tool));

/** @type {(name: string, input: object) => unknown} */
export const runTool = (name, input) =>
  tools.get(name)?.execute(input, { requestUserInteraction: async (/** @type {Function} */ ask) => ask() });
