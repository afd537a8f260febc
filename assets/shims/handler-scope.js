// In `<input oninput="show(value)">` a bare name is first looked up on the element, then on its form. The engine
// looks on the first element whose handler it compiled, so a handler that relies on this is compiled again.

import { attribute, createElement, isElement, listen, pathOf } from "../page/core/dom.js";

const TYPES = [
  ..."click dblclick mousedown mouseup mouseover mouseout keydown keypress keyup".split(" "),
  ..."input change submit reset focus blur load error toggle".split(" "),
];
const BARE_NAME = /(?<![.\w$])[a-zA-Z]\w*/g;
const NativeFunction = Function;

/** @type {boolean | undefined} */
let isScopeWrong;

function probeScope() {
  const ids = ["first", "second"].map((id) => {
    const element = createElement("span");
    element.id = id;
    element.setAttribute("onclick", "return id");
    return element.onclick?.call(element, new PointerEvent("click"));
  });
  return ids[1] !== "second";
}

/** @type {(element: Element & Record<string, any>, name: string) => void} */
function recompile(element, name) {
  const source = attribute(element, name);
  if (!source || element === document.body) return;
  const form = element.form ?? {};
  if (!source.match(BARE_NAME)?.some((word) => word in element || word in form)) return;
  // The page may have put a function in its place, and one that was recompiled is bound and shows no source.
  if (!String(element[name]).includes(source)) return;
  isScopeWrong ??= probeScope();
  if (!isScopeWrong) return;
  try {
    const scopes = "with (document) with (arguments[0]) with (this)";
    const compile = new NativeFunction(`${scopes} return function (event) {\n${source}\n}`);
    element[name] = compile.call(element, form).bind(element);
  } catch {
    // The page's policy forbids making code, so it keeps the engine's handler.
  }
}

/** @param {Event} event */
function recompilePath(event) {
  for (const target of pathOf(event)) {
    if (target instanceof Node && isElement(target)) recompile(/** @type {Element} */ (target), `on${event.type}`);
  }
}

export function correctHandlerScopes() {
  for (const type of TYPES) listen(document, type, recompilePath, true);
}
