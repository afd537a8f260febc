// What the wrappers around the bundles put in scope, and what the engine has beyond the standards.

// biome-ignore lint/suspicious/noExplicitAny: a page can make a value of any shape.
type PageValue = any;

export type Hooks = typeof import("../hooks/main.js").hooks;

/** The page's realm, as the private one reaches it. The shims get only the part about shadow roots. */
export interface Host {
  shadowRootOf(element: Element): ShadowRoot | null;
  shadowRootsIn(root: Document | ShadowRoot): ShadowRoot[];
  adoptShadowRoot(host: Element, root: ShadowRoot): void;
  /** Runs a function that changes nothing in the DOM, and so may be given remembered answers. */
  whileUnchanged<T>(read: () => T): T;
  /** What is already known of a node, during such a function. */
  factsOf(node: Node): import("../realm/read-cache.js").Facts | undefined;
  /** The member of each view that is the page script's to use. */
  memoKey: symbol;
  /** These take and give the page's own objects, and no views. */
  natives: typeof import("../realm/natives.js");
  classOf(raw: object): string;
  rawOf(view: unknown): PageValue;
  view(raw: unknown): PageValue;
  /** Tells the engine something that it would not notice. */
  signal(message: object): void;
  isSignal(message: unknown): boolean;
  /** Missing on the published Servo. */
  engine?: InspectorEngine;
  /** The nodes that each document of this process has named for the DevTools protocol, by its first id. */
  nodeLenders: Map<number, WeakRef<{ origin: string; nodes: Map<number, WeakRef<Node>> }>>;
  listenToEngine(document: Document, listener: (kind: string, values: PageValue[]) => boolean): void;
  /** Runs a caller's classic script, whatever the page's content security policy says. */
  runScript(source: string): { isThrown: boolean; value: PageValue };
  worldMaker(): PageValue;
  installHooks(): { raw: Hooks; hooks: Hooks };
}

/** What the `inspector` patch adds to the private realm. It takes the page's own objects. */
export interface InspectorEngine {
  inspect(document: PageValue, options: object): void;
  postToEmbedder(document: PageValue, message: string): void;
  documentId(document: PageValue): string;
  frameId(documentOrFrame: PageValue): string | null;
  allowEval(isAllowed: boolean): void;
  activateDocument(document: PageValue): void;
  navigateDocument(document: PageValue, url: string, referrer: string): void;
  selectFiles(input: PageValue, paths: string[]): void;
  collectGarbage(): void;
  describeNodes(root: PageValue, options: object): string;
  describedNodes(root: PageValue): NodeList;
}

declare global {
  const HOST: Host;

  const ENTRY_KEY: string;
  const NATIVES_SOURCE: string;
  const HOOKS_SOURCE: string;
  function startPageScript(window: Window, host: Host): typeof import("./main.js");

  const InternalError: ErrorConstructor;
  class Debugger {
    onNewGlobalObject: (global: DebuggerObject) => void;
  }
  interface DebuggerObject {
    class: string;
    defineProperty(name: string, descriptor: PropertyDescriptor): void;
    makeDebuggeeValue(value: object): DebuggerObject;
    executeInGlobal(source: string, options: object): { return?: DebuggerObject; throw?: DebuggerObject } | null;
    unsafeDereference(): PageValue;
  }

  interface Window {
    /** Servo's way from a WebDriver id to a shadow root. */
    webdriverShadowRoot(id: string): ShadowRoot | null;
  }
}
