// The secrets that this document is known to show.
//
// The vault's secrets are never sent here to be looked for. An operation hands back the texts that its answer depends
// on, as evidence. If the browser finds a secret in them, it names that part, and runs the operation again.

export const MASK = "••••";
/** Evidence around a match reaches this far, so that a whole password is in it. */
const CONTEXT = 200;

/** @type {Set<string>} */
const known = new Set();
/** @type {{ texts: Set<string>, values: Set<string> } | null} */
let evidence = null;

/** @param {{ secrets: string[] }} found */
export function learnSecrets({ secrets }) {
  for (const secret of secrets) known.add(secret);
}

/** @param {string} text */
export function holdsSecret(text) {
  for (const secret of known) if (text.includes(secret)) return true;
  return false;
}

/** @param {string} text */
export function isPartOfSecret(text) {
  for (const secret of known) if (secret.includes(text)) return true;
  return false;
}

/** @param {string} text */
export function conceal(text) {
  let concealed = text;
  for (const secret of known) concealed = concealed.replaceAll(secret, MASK);
  return concealed;
}

export function collectEvidence() {
  evidence = { texts: new Set(), values: new Set() };
}

export const isCollectingEvidence = () => evidence !== null;

/** @param {string} text */
export const submitText = (text) => void evidence?.texts.add(conceal(text));

/**
 * A field's value counts as a secret if it is most of one.
 * @param {string} value
 */
export const submitValue = (value) => void evidence?.values.add(value);

/**
 * Submits the parts of `text` around `wanted`, whatever its letter case and its spacing.
 * @type {(text: string, wanted: string) => void}
 */
export function submitMatches(text, wanted) {
  if (!evidence) return;
  const pattern = new RegExp(wanted.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&").replace(/ /g, "\\s+"), "giu");
  let [start, end] = [0, 0];
  for (const { index, 0: match } of text.matchAll(pattern)) {
    if (index - CONTEXT > end) {
      submitText(text.slice(start, end));
      start = index - CONTEXT;
    }
    end = index + match.length + CONTEXT;
  }
  submitText(text.slice(start, end));
}

export function takeEvidence() {
  const taken = evidence ? { texts: [...evidence.texts], values: [...evidence.values] } : undefined;
  evidence = null;
  return taken;
}
