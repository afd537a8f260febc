// Links with a `download` attribute, which the engine would follow like any other.

import { defineMissing } from "../page/core/define.js";
import { attribute, isConnected, listen, pathOf } from "../page/core/dom.js";
import { intercept, invoke, uncurry, withSavedMethods } from "../page/core/intercept.js";
import { report } from "./signals.js";

/** A multiple of 3, so that each piece is whole base64. */
const CHUNK_BYTES = 3 << 17;
const sliceOf = uncurry(Blob.prototype.slice);
const NativeFileReader = FileReader;

// Libraries look for this property to tell whether downloads work.
defineMissing(HTMLAnchorElement.prototype, {
  get download() {
    return this.getAttribute("download") ?? "";
  },
  set download(name) {
    this.setAttribute("download", name);
  },
});

/**
 * Pages revoke the address as soon as they have clicked it, and their policy may forbid fetching it.
 * @type {Map<string, Blob>}
 */
const blobs = withSavedMethods(Map)();
intercept(URL, "createObjectURL", (original, receiver, args) => {
  const url = invoke(original, receiver, args);
  blobs.set(url, args[0]);
  return url;
});
intercept(URL, "revokeObjectURL", (original, receiver, args) => {
  blobs.delete(args[0]);
  return invoke(original, receiver, args);
});

/** @type {(blob: Blob) => Promise<string>} */
const base64Of = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new NativeFileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = reject;
    reader.readAsDataURL(blob);
  });

/** @param {string} url */
function blobOfData(url) {
  const comma = url.indexOf(",");
  const bytes = url
    .slice(comma + 1)
    .replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const decoded = /;\s*base64$/i.test(url.slice(0, comma)) ? atob(bytes) : bytes;
  return new Blob([Uint8Array.from(decoded, (letter) => letter.charCodeAt(0))], { type: url.slice(5, comma) });
}

/** @type {(blob: Blob, name: string) => Promise<void>} */
async function sendFile(blob, name) {
  const id = Math.floor(Math.random() * 2 ** 48);
  report("file", id, name, blob.type, blob.size);
  for (let at = 0; at < blob.size; at += CHUNK_BYTES)
    report("chunk", id, await base64Of(sliceOf(blob, at, at + CHUNK_BYTES)));
}

/** @param {Event} event */
function download(event) {
  const link = /** @type {HTMLAnchorElement} */ (event.currentTarget);
  const name = attribute(link, "download");
  if (!link.href || name === null || event.defaultPrevented) return;
  const blob = link.href.startsWith("data:") ? blobOfData(link.href) : blobs.get(link.href);
  if (blob) {
    event.preventDefault();
    sendFile(blob, name);
  } else if (link.origin === window.location.origin) report("link", link.href, name);
}

/**
 * The page's own handlers come first: they may cancel the click, or only then set the address.
 * @type {(target: EventTarget) => void}
 */
const listenLast = (target) => listen(target, "click", download, { once: true });

/** @param {Event} event */
function followClick(event) {
  const link = pathOf(event).find((at) => at instanceof HTMLAnchorElement && attribute(at, "download") !== null);
  if (link) listenLast(link);
}

export const listenForDownloads = () => listen(window, "click", followClick, true);

// A link that a script makes and clicks may never be in the document, where the window would hear of it.
for (const [method, owner] of Object.entries({ click: HTMLElement.prototype, dispatchEvent: EventTarget.prototype })) {
  intercept(owner, method, (original, target, args) => {
    if (target instanceof HTMLAnchorElement && !isConnected(target)) listenLast(target);
    return invoke(original, target, args);
  });
}
