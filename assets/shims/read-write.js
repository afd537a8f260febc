// `:read-write` and `:read-only` on rich text, in scripts. Pages ask this to tell typing from a shortcut.

import { createElement, matches } from "../page/core/dom.js";
import { redefinePseudoClass } from "./selectors.js";

const HOST = '[contenteditable]:not([contenteditable="false" i])';
const LOCKED = `${HOST} [contenteditable="false" i]`;
const WRITABLE = `:read-write, ${HOST}, ${HOST} :not(input, textarea, ${LOCKED}, ${LOCKED} *)`;

const sample = createElement("div");
sample.setAttribute("contenteditable", "");
if (!matches(sample, ":read-write")) {
  redefinePseudoClass(":read-write", `:is(${WRITABLE})`);
  redefinePseudoClass(":read-only", `:not(${WRITABLE})`);
}
