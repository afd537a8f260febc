// The methods of the DevTools protocol that need a document.

import { dom } from "./nodes.js";
import { runtime } from "./runtime.js";

/** @type {Record<string, (params: any, code: () => any) => unknown>} */
const methods = {
  ...runtime,
  ...dom,
  "Browser.getVersion": () => navigator.userAgent,
  "Page.getFrameTree": () => ({
    name: window === window.top ? undefined : window.name,
    url: document.URL.split("#")[0],
    domainAndRegistry: window.location.hostname,
    securityOrigin: window.location.origin,
    mimeType: document.contentType,
    secureContextType: window.isSecureContext ? "Secure" : "InsecureScheme",
    crossOriginIsolatedContextType: "NotIsolated",
    gatedAPIFeatures: [],
  }),
};

/** @type {(message: { method: string, params: object }, code: () => any) => unknown} */
export const devtools = ({ method, params }, code) => methods[method](params, code) ?? {};
