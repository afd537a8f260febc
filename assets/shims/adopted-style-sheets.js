// `adoptedStyleSheets.push()` and the other changes in place. The engine gives a frozen array.

for (const { prototype } of [Document, ShadowRoot]) {
  const { get, set } = Object.getOwnPropertyDescriptor(prototype, "adoptedStyleSheets") ?? {};
  if (!get || !set) continue;
  /** @type {WeakMap<object, CSSStyleSheet[]>} */
  const lists = new WeakMap();

  /** @type {(root: object, sheets: CSSStyleSheet[]) => CSSStyleSheet[]} */
  const observe = (root, sheets) =>
    new Proxy(sheets, {
      set(list, key, value) {
        const changed = list.slice();
        Reflect.set(changed, key, value);
        // First, so that a value which the engine refuses leaves the list as it was.
        set.call(
          root,
          changed.filter(() => true),
        );
        return Reflect.set(list, key, value);
      },
    });

  Object.defineProperty(prototype, "adoptedStyleSheets", {
    get() {
      const sheets = get.call(this);
      if (!Object.isFrozen(sheets)) return sheets;
      if (!lists.has(this)) lists.set(this, observe(this, [...sheets]));
      return lists.get(this);
    },
    set(sheets) {
      set.call(this, [...sheets]);
      lists.delete(this);
    },
  });
}
