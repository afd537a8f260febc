// Finds the fields of a sign-in form, and fills them.

import { describe, elementOf, handleOf } from "../a11y/handles.js";
import { nameOf } from "../a11y/names.js";
import { isSecretField, lastTyped, markLoginFilled, markSecret } from "../a11y/secret-fields.js";
import { isDisabled, isReadOnly } from "../a11y/states.js";
import { isVisible } from "../a11y/visibility.js";
import { attribute, boxOf, inputType, isConnected, queryAll } from "../core/dom.js";
import { Failure } from "../core/failure.js";
import { allRoots, focusedElement } from "../core/tree.js";
import { setText } from "../input/fields.js";

/** @typedef {HTMLInputElement} Input */

const TEXT_TYPES = ["text", "email", "tel", "number", ""];
const NOT_ENTRIES = ["submit", "button", "reset", "image", "checkbox"];
const USERNAME =
  /user|login|e-?mail|identifier|account|phone|\bid\b|아이디|이메일|[账帐帳][号號户]|用[户戶]|[邮郵]箱|手[机機]/;
const SURELY_CODE = /one.?time|t?otp\b|2fa|mfa|two.?factor|authenticator|动态[码口]|動態[碼密]/;
const CODE =
  /(?<!(zip|postal|promo|coupon|discount|country|area|invite|gift).?)code|token|인증.?(번호|코드)|[验驗][证證][码碼]/;
const NEITHER = /search|captcha|newsletter|subscribe|검색|搜索/;
/** A field smaller than this is a trap for password managers. */
const MIN_SIDE = 8;
const isOpaque = window.origin === "null";

/** @param {Input} field */
const wordsOf = (field) =>
  [nameOf(field), ...["name", "id", "placeholder", "autocomplete"].map((name) => attribute(field, name))]
    .join(" ")
    .replace(/_/g, " ")
    .toLowerCase();

/** @type {(field: Input, token: string) => boolean} */
const completes = (field, token) => (attribute(field, "autocomplete") ?? "").toLowerCase().split(" ").includes(token);

const allInputs = () => /** @type {Input[]} */ (allRoots().flatMap((root) => queryAll(root, "input")));

/** @param {Input} field */
const isFillable = (field) =>
  isVisible(field) && !isDisabled(field) && Math.min(boxOf(field).width, boxOf(field).height) >= MIN_SIDE;

/**
 * The field for the present password. A form that sets a new one has none, or names it.
 * @param {Input[]} fields
 */
function passwordAmong(fields) {
  const isPassword = (/** @type {Input} */ field) => inputType(field) === "password" || isSecretField(field);
  const all = fields.filter((field) => isPassword(field) && !isCode(field) && field.maxLength !== 1);
  const alone = all.filter((field) => all.every((other) => other === field || other.form !== field.form));
  const fitting = [...all.filter((field) => completes(field, "current-password")), ...alone];
  const focused = /** @type {Input | null} */ (focusedElement());
  return (
    fitting.find((field) => field.form && field.form === focused?.form) ??
    fitting.find((field) => !completes(field, "new-password")) ??
    fitting[0]
  );
}

/** @param {Input} field */
const isCode = (field) => SURELY_CODE.test(wordsOf(field)) || (isSecretField(field) && codeFields.has(field));

/** @type {WeakSet<Input>} */
const codeFields = new WeakSet();

/**
 * A step that asks only for a number, such as a customer's or a taxpayer's.
 * @type {(fields: Input[], texts: Input[]) => Input | undefined}
 */
function accountNumberAmong(fields, [field]) {
  const isNumeric =
    field && (["number", "tel"].includes(inputType(field)) || field.getAttribute("inputmode") === "numeric");
  const entries = fields.filter((each) => !NOT_ENTRIES.includes(inputType(each)));
  return isNumeric && entries.length === 1 && field.form ? field : undefined;
}

/** @type {(fields: Input[], password: Input | undefined) => Input | undefined} */
function usernameAmong(fields, password) {
  const before = password ? fields.slice(0, fields.indexOf(password)).reverse() : fields;
  const texts = before.filter(
    (field) =>
      TEXT_TYPES.includes(inputType(field)) &&
      (!password || field.form === password.form) &&
      !isSecretField(field) &&
      !isCode(field) &&
      !NEITHER.test(wordsOf(field)),
  );
  return (
    texts.find((field) => completes(field, "username")) ??
    texts.find((field) => inputType(field) === "email" || USERNAME.test(wordsOf(field))) ??
    (password ? texts[0] : accountNumberAmong(fields, texts))
  );
}

/** @type {(fields: Input[], isAlone: boolean) => Input[]} */
function codeAmong(fields, isAlone) {
  const digits = fields.filter((field) => field.maxLength === 1);
  if (digits.length >= 6 && digits.length <= 8) return digits;
  const isLikely = (/** @type {Input} */ field) =>
    isAlone && TEXT_TYPES.includes(inputType(field)) && CODE.test(wordsOf(field)) && !NEITHER.test(wordsOf(field));
  const field = fields.find(isCode) ?? fields.find(isLikely);
  return field ? [field] : [];
}

export function loginFields() {
  const inputs = allInputs();
  const fields = inputs.filter(isFillable);
  const password = passwordAmong(fields);
  const code = codeAmong(fields, !password);
  for (const field of code) codeFields.add(field);
  const setsPassword = !password && fields.some((field) => inputType(field) === "password" && !code.includes(field));
  const username = setsPassword || (code.length > 0 && !password) ? undefined : usernameAmong(fields, password);
  return {
    username: username && !isReadOnly(username) ? handleOf(username) : null,
    password: password ? handleOf(password) : null,
    code: code.map(handleOf),
    named: (username ?? inputs.find((field) => completes(field, "username")))?.value ?? "",
    opaque: isOpaque,
  };
}

/** @type {Map<Input, string>} */
const filled = new Map();

/** @param {{ fills: { id: number, value: string, secret: boolean }[] }} login */
export function fillLogin({ fills }) {
  const fields = fills.map(({ id }) => /** @type {Input} */ (elementOf(id)));
  const hidden = fields.find((field) => !isFillable(field));
  if (hidden) throw new Failure("not_actionable", `${describe(hidden)} can no longer be seen, so nothing was filled.`);
  markLoginFilled();
  filled.clear();
  fills.forEach(({ value, secret }, i) => {
    if (secret) markSecret(fields[i]);
    filled.set(fields[i], value);
    setText(fields[i], value);
  });
}

/** The field that has not kept its value, if there is one. A page may respace a code or trim a name. */
export function lostLogin() {
  const bare = (/** @type {string} */ text) => text.replace(/[\s-]/g, "").toLowerCase();
  const lost = [...filled].find(
    ([field, value]) => isConnected(field) && isVisible(field) && bare(field.value) !== bare(value),
  );
  filled.clear();
  return lost ? describe(lost[0]) : null;
}

/** The account and password that the user typed, and whether the form still shows them. */
export function typedLogin() {
  const { field } = lastTyped;
  if (!field?.value || isOpaque || isCode(field) || field.maxLength === 1) return null;
  const inputs = allInputs();
  const username = usernameAmong(
    inputs.filter((each) => each === field || (each.value && isVisible(each))),
    field,
  );
  const named = username ?? inputs.find((each) => completes(each, "username"));
  return {
    username: named?.value.trim() ?? "",
    password: field.value,
    isShown: isConnected(field) && isVisible(field),
  };
}
