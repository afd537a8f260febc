// Pastes and drops. Their events carry objects that the page's handlers keep, so they are made in its realm.

import { body, dispatch } from "../page/core/dom.js";

const { ClipboardEvent, DataTransfer } = window;

/**
 * The system's clipboard is the user's, so the text travels in the event alone.
 * @type {(field: Element, text: string) => "cancelled" | "read" | "ignored"}
 */
export function paste(field, text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true, clipboardData });
  let isRead = false;
  const getData = clipboardData.getData.bind(clipboardData);
  clipboardData.getData = (format) => {
    isRead = true;
    return getData(format);
  };
  if (!dispatch(field, event)) return "cancelled";
  return isRead ? "read" : "ignored";
}

/**
 * Whether the zone took the files. Many pages cancel every drop at the window, which does not count.
 * @type {(zone: Element, clientX: number, clientY: number, input: HTMLInputElement) => boolean}
 */
export function drop(zone, clientX, clientY, input) {
  const dataTransfer = new DataTransfer();
  for (const file of input.files ?? []) dataTransfer.items.add(file);
  let isTaken = false;
  const judge = (/** @type {Event} */ event) => {
    isTaken = event.defaultPrevented;
  };
  body()?.addEventListener("drop", judge);
  let event;
  for (const type of ["dragenter", "dragover", "drop"]) {
    event = new DragEvent(type, { clientX, clientY, bubbles: true, cancelable: true, composed: true, dataTransfer });
    // Unless the event reaches the body, the zone itself has stopped it.
    isTaken = true;
    dispatch(zone, event);
  }
  body()?.removeEventListener("drop", judge);
  return isTaken && Boolean(event?.defaultPrevented);
}
