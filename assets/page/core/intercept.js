// For code that runs in the page's realm, where the page may replace any built-in.

const { apply, getPrototypeOf, setPrototypeOf } = Reflect;

/**
 * A method as a plain function of its receiver.
 * @param {Function | undefined} method
 * @returns {any}
 */
export function uncurry(method) {
  // Binding `call` would do the same, but the JIT compiler leaves its own code for each such call.
  return (/** @type {unknown} */ receiver, /** @type {unknown[]} */ ...args) =>
    apply(/** @type {Function} */ (method), receiver, args);
}

/**
 * Gives a function that makes collections with their own copy of the type's methods.
 * @type {(type: new () => object) => () => any}
 */
export function withSavedMethods(type) {
  const methods = Object.create(null, Object.getOwnPropertyDescriptors(getPrototypeOf(new type())));
  return () => {
    const collection = new type();
    setPrototypeOf(collection, methods);
    return collection;
  };
}

/**
 * Routes calls of a native method through `around`. To the page it keeps its name and looks native.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, receiver: any, args: any[]) => any} around
 */
export function intercept(owner, name, around) {
  const handler = /** @type {ProxyHandler<any>} */ ({ __proto__: null, apply: around });
  if (typeof owner[name] === "function") owner[name] = new Proxy(owner[name], handler);
}

export const invoke = apply;
