// WebMCP: the tools that a page offers to agents through `navigator.modelContext`.

import { Failure, quote, shorten } from "../core/failure.js";
import { bindNativeMethods, withNativeBuiltins } from "../core/realm.js";
import { plain } from "./evaluation.js";

/** @typedef {{ name: string, description?: string, inputSchema?: object, annotations?: object, execute: Function }} Tool */

/** @type {Map<string, Tool>} */
const tools = bindNativeMethods(new Map());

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

export const pageTools = () =>
  Array.from(tools.values(), ({ name, description, inputSchema, annotations }) =>
    plain({ name, description, inputSchema, ...(annotations && { annotations }) }, []),
  );

/** @param {{ name: string, input: object }} call */
export async function callPageTool({ name, input }) {
  const tool = tools.get(name);
  if (!tool)
    throw new Failure(
      "not_found",
      `The page has no tool ${quote(name)}. It has: ${JSON.stringify([...tools.keys()])}.`,
    );
  // Out of the operation first: the page's code expects its own built-ins.
  await null;
  try {
    const value = await tool.execute(input, { requestUserInteraction: async (/** @type {Function} */ ask) => ask() });
    return withNativeBuiltins(() => plain(value, []));
  } catch (error) {
    throw new Failure("threw", `The page's tool failed: ${quote(shorten(`${error}`, 500))}`);
  }
}
