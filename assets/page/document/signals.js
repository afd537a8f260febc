// Passes the hooks' reports on to the engine, with the origin that only this realm can vouch for.

import { listen } from "../core/dom.js";
import { onReport } from "../core/hooks.js";

const { origin } = window;

onReport("cookie", (path) => HOST.signal({ cookie: { origin, path } }));
onReport("dialog", () => HOST.signal({ dialog: { origin } }));
onReport("link", (url, name) => HOST.signal({ link: { url, name } }));
onReport("file", (id, name, mediaType, size) => HOST.signal({ file: { id, name, mediaType, size } }));
onReport("chunk", (id, base64) => HOST.signal({ chunk: { id, base64 } }));

let wasEdited = false;
function reportEdit() {
  if (!wasEdited) HOST.signal({ edited: null });
  wasEdited = true;
}
listen(window, "input", reportEdit, true);
