// An element's ARIA role: the one it declares, else the one that HTML gives it.

import {
  attribute,
  closest,
  elementById,
  hasAttribute,
  hasAttributes,
  inputType,
  isElement,
  matches,
  parentNode,
  queryAll,
  rootOf,
  tagOf,
  textContent,
} from "../core/dom.js";
import { memoized } from "../core/memo.js";
import { closestWhere, parentOf } from "../core/tree.js";

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

/** Roles that take a value. */
export const FIELD_ROLES = setOf("checkbox combobox listbox radio searchbox slider spinbutton switch textbox");
/** Roles that can be acted on. */
export const CONTROL_ROLES = new Set([
  ...FIELD_ROLES,
  ...setOf("button link menuitem menuitemcheckbox menuitemradio option tab treeitem"),
]);
export const NAMED_BY_CONTENT = setOf(
  "button cell checkbox columnheader gridcell heading link menuitem menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem",
);

const OTHER_ROLES = setOf(
  "alert alertdialog application article banner blockquote caption code comment complementary contentinfo definition deletion dialog document emphasis feed figure form generic grid group img insertion list listitem log main mark marquee math menu menubar meter navigation none note paragraph progressbar radiogroup region rowgroup scrollbar search sectionfooter sectionheader separator status strong subscript suggestion superscript table tablist tabpanel term time timer toolbar tree treegrid",
);
const SYNONYMS = new Map(Object.entries({ presentation: "none", image: "img", directory: "list" }));
const GLOBAL_ARIA =
  "[aria-label],[aria-labelledby],[aria-describedby],[aria-description],[aria-details],[aria-controls],[aria-owns],[aria-live],[aria-current],[aria-keyshortcuts],[aria-flowto]";
const FOCUSABLE = "a[href],button,input,select,textarea,summary,[tabindex]";
const SECTIONING = "article,aside,nav,section,[role=article],[role=complementary],[role=navigation],[role=region]";

const BY_TAG = new Map(
  Object.entries({
    address: "group",
    article: "article",
    blockquote: "blockquote",
    button: "button",
    caption: "caption",
    code: "code",
    datalist: "listbox",
    dd: "definition",
    del: "deletion",
    details: "group",
    dfn: "term",
    dialog: "dialog",
    dt: "term",
    em: "emphasis",
    fieldset: "group",
    figure: "figure",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    hgroup: "group",
    hr: "separator",
    ins: "insertion",
    main: "main",
    mark: "mark",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    s: "deletion",
    search: "search",
    strong: "strong",
    sub: "subscript",
    summary: "button",
    sup: "superscript",
    table: "table",
    textarea: "textbox",
    time: "time",
    ul: "list",
    iframe: "iframe",
  }),
);
const BY_INPUT_TYPE = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    hidden: "none",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

/**
 * The elements that an attribute such as `aria-labelledby` points to.
 * @param {Element} element
 * @param {string} name
 */
export function referredTo(element, name) {
  const ids = attribute(element, name)?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (id && elementById(rootOf(element), id)) || []);
}

/** @param {Element} element */
function hasAuthorName(element) {
  const labelled = referredTo(element, "aria-labelledby").some(
    (label) => textContent(label).trim() || attribute(label, "aria-label"),
  );
  return labelled || Boolean(attribute(element, "aria-label")?.trim() || attribute(element, "title")?.trim());
}

/** @param {Element} element */
function declaredRole(element) {
  for (const token of attribute(element, "role")
    ?.toLowerCase()
    .split(/[ \t\r\n\f]+/) ?? []) {
    const role = SYNONYMS.get(token) ?? token;
    if (role === "none" && matches(element, `${FOCUSABLE},${GLOBAL_ARIA}`)) return null;
    if ((role === "region" || role === "form") && !hasAuthorName(element)) continue;
    if (CONTROL_ROLES.has(role) || NAMED_BY_CONTENT.has(role) || OTHER_ROLES.has(role)) return role;
  }
  return null;
}

/** @type {(element: Element) => Element | null} */
const tableAround = memoized((element) => {
  const parent = parentNode(element);
  if (!parent || !isElement(parent)) return null;
  return tagOf(parent) === "table" ? parent : tableAround(parent);
});

/** @param {Element} part */
function tablePartRole(part) {
  const table = tableAround(part);
  const tableRole = table ? roleOf(table) : "none";
  const tag = tagOf(part);
  if (!["table", "grid", "treegrid"].includes(tableRole)) return "generic";
  if (tag === "tr") return "row";
  if (tag === "td") return tableRole === "table" ? "cell" : "gridcell";
  if (tag !== "th") return "rowgroup";
  const scope = attribute(part, "scope") ?? "";
  const besideData = [part.previousElementSibling, part.nextElementSibling].some(
    (cell) => cell && tagOf(cell) === "td",
  );
  return scope.startsWith("row") || (!scope && besideData && !closest(part, "thead")) ? "rowheader" : "columnheader";
}

/**
 * Whether this is the outermost element of a rich-text editor.
 * @param {Element} element
 */
export const isEditingHost = (element) =>
  ["", "true", "plaintext-only"].includes(attribute(element, "contenteditable")?.toLowerCase() ?? "false") ||
  (tagOf(element) === "body" && document.designMode === "on");

/**
 * @param {Element} element
 * @returns {string}
 */
function nativeRole(element) {
  const tag = tagOf(element);
  const inSection = (/** @type {string} */ selector) =>
    closestWhere(parentOf(element), (at) => matches(at, selector)) !== null;
  switch (tag) {
    case "a":
    case "area":
      return hasAttribute(element, "href") ? "link" : "generic";
    case "aside":
      return !inSection(SECTIONING) || hasAuthorName(element) ? "complementary" : "generic";
    case "footer":
    case "header":
      if (inSection(`${SECTIONING},main,[role=main]`)) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "img":
      return attribute(element, "alt") === "" && !matches(element, GLOBAL_ARIA) ? "none" : "img";
    case "input": {
      const role = BY_INPUT_TYPE.get(inputType(element)) ?? "textbox";
      return role.endsWith("box") && role !== "checkbox" && hasAttribute(element, "list") ? "combobox" : role;
    }
    case "li": {
      const list = parentOf(element);
      return list && roleOf(list) === "none" ? "none" : "listitem";
    }
    case "section":
      return hasAuthorName(element) ? "region" : "generic";
    case "select":
      return hasAttribute(element, "multiple") || Number(attribute(element, "size")) > 1 ? "listbox" : "combobox";
    case "svg":
      return "img";
    case "tbody":
    case "td":
    case "tfoot":
    case "th":
    case "thead":
    case "tr":
      return tablePartRole(element);
    default:
      return BY_TAG.get(tag) ?? "generic";
  }
}

/** @type {(element: Element) => string} */
export const roleOf = memoized((element) => {
  if (!hasAttributes(element)) return nativeRole(element);
  const native = nativeRole(element);
  if (native === "iframe") return native;
  const role = declaredRole(element) ?? native;
  // Block editors call each editable block a document or a group, which would hide that it can be typed into.
  return isEditingHost(element) && !CONTROL_ROLES.has(role) ? "textbox" : role;
});

/**
 * The fields of a date or a time, if the element is a group that has one for each part.
 * @param {Element} element
 */
export function segmentsOf(element) {
  if (attribute(element, "role") !== "group") return [];
  const segments = queryAll(element, "[role=spinbutton][contenteditable]");
  const isOneControl = segments.every((segment) => closest(segment, "[role=group]") === element);
  return segments.length > 1 && isOneControl ? segments : [];
}
