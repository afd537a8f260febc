// `HTMLDocument` is another name for `Document`. The engine has an interface of that name which no document has.

if (!(document instanceof window.HTMLDocument))
  Object.defineProperty(window, "HTMLDocument", { value: Document, writable: true, configurable: true });
