// Only the page's realm has the shim that measures text.

/** The box of each line of a text node, as JSON. */
export function textBoxes(/** @type {Node} */ node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return JSON.stringify(
    Array.from(range.getClientRects(), ({ left, top, right, bottom }) => ({ left, top, right, bottom })),
  );
}
