// The named worlds of the DevTools protocol. The engine has one script object for each node, so a world shares nodes
// and prototypes with the page. It has global variables of its own, and the built-ins as they were before the page ran.

const { create, defineProperty, getOwnPropertyDescriptor, getOwnPropertyNames } = Object;
const { apply } = Reflect;
const page = /** @type {any} */ (globalThis);
const nativeEval = page.eval;

/** The engine makes an interface when it is first read, so only those that pages tend to replace are saved. */
const SAVED_TYPES =
  /^(Array|Date|Error|Function|Intl|JSON|Map|Math|Number|Object|Promise|Proxy|Reflect|RegExp|Set|String|Symbol|URL|WeakMap|WeakSet|CSS|CustomEvent|Document|Element|Event|HTMLElement|MutationObserver|Node|Window)$/;

/** @typedef {{ isThrown: boolean, value: any }} Outcome */
/** @typedef {{ global: any, run(source: string): Outcome }} World */

/** @type {Record<string, PropertyDescriptor | null> | undefined} */
let builtIns;
/** @type {Record<string, World>} */
const worlds = create(null);

export function saveBuiltIns() {
  if (builtIns) return;
  builtIns = /** @type {Record<string, PropertyDescriptor | null>} */ (create(null));
  for (const name of getOwnPropertyNames(page)) {
    const isSaved = name[0] > "Z" || SAVED_TYPES.test(name);
    if (!name.startsWith("__") && name[0] > "9")
      builtIns[name] = isSaved ? (getOwnPropertyDescriptor(page, name) ?? null) : null;
  }
  for (const name of ["addEventListener", "removeEventListener", "dispatchEvent"])
    builtIns[name] = { value: page[name] };
}

/** @type {(global: object, name: string) => void} */
function copyBuiltIn(global, name) {
  const { value, get, set } = builtIns?.[name] ?? { value: page[name] };
  if (get) {
    const read = () => {
      const found = apply(get, page, []);
      return found === page ? global : found;
    };
    defineProperty(global, name, { get: read, set: set && ((given) => apply(set, page, [given])), configurable: true });
    return;
  }
  // A method of the window takes no other object as its `this`.
  const isMethod = typeof value === "function" && name[0] > "Z";
  const own = isMethod ? (/** @type {unknown[]} */ ...args) => apply(value, page, args) : value;
  defineProperty(global, name, { value: own, writable: true, configurable: true });
}

function newGlobal() {
  const isBuiltIn = (/** @type {string | symbol} */ name) => name in /** @type {object} */ (builtIns);
  /** @type {any} */
  const global = create(
    new Proxy(create(null), {
      has: (_, name) => isBuiltIn(name),
      get(_, name) {
        if (!isBuiltIn(name)) return undefined;
        copyBuiltIn(global, /** @type {string} */ (name));
        return global[name];
      },
      set: (_, name, value) =>
        !!defineProperty(global, name, { value, writable: true, enumerable: true, configurable: true }),
    }),
  );
  for (const name of ["location", "name", "onerror"]) copyBuiltIn(global, name);
  defineProperty(global, Symbol.unscopables, { value: undefined });
  defineProperty(global, "globalThis", { value: global, writable: true, configurable: true });
  return global;
}

/**
 * @param {string} name
 * @param {(this: object[]) => (evaluate: unknown, outcome: object) => Generator} inScope
 * @param {(isAllowed: boolean) => void} allowEval
 * @returns {World}
 */
export function worldNamed(name, inScope, allowEval) {
  if (worlds[name]) return worlds[name];
  saveBuiltIns();
  const global = newGlobal();
  // No name gets past it to the page's variables, and one that is assigned becomes the world's.
  const unknownNames = new Proxy(create(null), {
    has: () => true,
    set: (_, variable, value) => Reflect.set(global, variable, value),
  });
  const outcome = { isThrown: false, value: /** @type {any} */ (undefined) };
  const scripts = apply(apply(inScope, [unknownNames, global], []), global, [nativeEval, outcome]);
  const { next } = scripts;
  apply(next, scripts, []);
  /** @param {string} source */
  function run(source) {
    apply(next, scripts, [source]);
    return { ...outcome };
  }
  const evaluate = run("(function (eval) { return eval(arguments[1]) })").value;
  /** @param {string} source */
  function ownEval(source) {
    allowEval(true);
    try {
      return apply(evaluate, global, [nativeEval, source]);
    } finally {
      allowEval(false);
    }
  }
  defineProperty(global, "eval", { value: ownEval, writable: true, configurable: true });
  worlds[name] = { global, run };
  return worlds[name];
}
