// Runs before the scripts of a page that was unloaded. The browser puts this file in parentheses and calls it.

/** @param {string} saved What `save.js` gave. */
// biome-ignore lint/correctness/noUnusedVariables: the browser calls it.
function restorePageState(saved) {
  const state = JSON.parse(saved);
  // The page may have been redirected, and frames run this too.
  if (window !== top || new URL(state.url).origin !== origin) return;
  if (sessionStorage.length === 0) for (const [key, value] of state.storage) sessionStorage.setItem(key, value);
  if (location.href !== state.url) return;
  addEventListener("load", () => scrollTo({ left: state.scrollX, top: state.scrollY, behavior: "instant" }));
}
