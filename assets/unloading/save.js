// Runs in a page that is about to be unloaded. The browser puts this file in parentheses and calls it.

/**
 * What loading the page again would lose, as JSON. It is null if a field holds text, since that must not be lost.
 * @returns {string | null}
 */
// biome-ignore lint/correctness/noUnusedVariables: the browser calls it.
function savePageState() {
  const withoutText = ["button", "checkbox", "color", "hidden", "image", "radio", "range", "reset", "submit"];
  const fields = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input, textarea"));
  for (const { type, value, defaultValue } of fields)
    if (!withoutText.includes(type) && value !== "" && value !== defaultValue) return null;
  return JSON.stringify({ url: location.href, scrollX, scrollY, storage: Object.entries(sessionStorage) });
}
