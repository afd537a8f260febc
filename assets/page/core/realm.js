// These scripts share a realm with the page, which may replace any built-in. Rather than avoid the
// built-ins, an operation runs with the originals put back, and the page's return when it ends.

const { apply, defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys, setPrototypeOf } =
  Reflect;
const { bind, call } = Function.prototype;

/** @typedef {{ owner: object, key: PropertyKey, descriptor: PropertyDescriptor | undefined }} Slot */

/** @type {Slot[]} */
const originals = [];
const iterators = [[].values(), new Map().values(), new Set().values()].map(
  (iterator) => getPrototypeOf(iterator) ?? {},
);
const prototypes = [Array, String, Number, RegExp, Map, Set, WeakMap, WeakSet].map((type) => type.prototype);
for (const owner of [Object, Array, String, Number, Math, JSON, ...prototypes, ...iterators]) {
  for (const key of ownKeys(owner)) {
    const descriptor = getOwnPropertyDescriptor(owner, key);
    if (typeof descriptor?.value === "function") originals[originals.length] = { owner, key, descriptor };
  }
}
for (const owner of [Object.prototype, Array.prototype]) {
  originals[originals.length] = { owner, key: "toJSON", descriptor: undefined };
}

/**
 * The page's versions, while the originals stand in for them.
 * @type {Slot[]}
 */
let displaced = [];

/**
 * Puts each slot in place, and gives those that it pushed out.
 * @param {Slot[]} slots
 * @returns {Slot[]}
 */
function install(slots) {
  /** @type {Slot[]} */
  const replaced = [];
  for (let i = 0; i < slots.length; i++) {
    const { owner, key, descriptor } = slots[i];
    const present = getOwnPropertyDescriptor(owner, key);
    if (present?.value === descriptor?.value && !present === !descriptor) continue;
    replaced[replaced.length] = { owner, key, descriptor: present };
    if (descriptor) defineProperty(owner, key, descriptor);
    else deleteProperty(owner, key);
  }
  return replaced;
}

/**
 * Runs `work` with the language's own built-ins.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
export function withNativeBuiltins(work) {
  const outer = displaced;
  displaced = install(originals);
  try {
    return work();
  } finally {
    install(displaced);
    displaced = outer;
  }
}

/**
 * From inside `withNativeBuiltins`, runs something that calls the page's handlers, which expect their own built-ins.
 * @template T
 * @param {() => T} work
 * @returns {T}
 */
export function withPageBuiltins(work) {
  install(displaced);
  try {
    return work();
  } finally {
    displaced = install(originals);
  }
}

/**
 * A method as a plain function of its receiver.
 * @param {Function | undefined} method
 * @returns {any}
 */
export function uncurry(method) {
  return apply(bind, call, [method]);
}

/**
 * Gives a collection its own copy of its methods, for code that runs outside `withNativeBuiltins`.
 * @template {object} T
 * @param {T} collection
 * @returns {T}
 */
export function bindNativeMethods(collection) {
  setPrototypeOf(collection, Object.create(null, Object.getOwnPropertyDescriptors(getPrototypeOf(collection))));
  return collection;
}

/**
 * Routes calls of a native method through `around`. To the page it keeps its name and looks native.
 * @param {any} owner
 * @param {string} name
 * @param {(original: Function, receiver: any, args: any[]) => any} around
 */
export function intercept(owner, name, around) {
  if (typeof owner[name] === "function") owner[name] = new Proxy(owner[name], { apply: around });
}

export const invoke = apply;
