// What the packing lists share. Each change gives a new list, and stores it.

/** @typedef {{ name: string, packed: boolean }} Item */

/** @param {Item[]} items */
function stored(items) {
  localStorage.setItem("packing", JSON.stringify(items));
  return items;
}

/** @type {(items: Item[], name: string) => Item[]} */
export const added = (items, name) => stored([...items, { name, packed: false }]);

/** @type {(items: Item[], item: Item, change: Partial<Item>) => Item[]} */
export const changed = (items, item, change) =>
  stored(items.map((each) => (each === item ? { ...item, ...change } : each)));

/** @type {(items: Item[]) => Item[]} */
export const unpacked = (items) => items.filter((item) => !item.packed);

/** @type {(items: Item[]) => Item[]} */
export const cleared = (items) => stored(unpacked(items));

/** @type {(items: Item[], filter: string) => Item[]} */
export const shown = (items, filter) => (filter === "All" ? items : unpacked(items));
