// Stands between a client and the browser, and checks every reply and event against the `devtools-protocol` package.

import { once } from "node:events";
import { createRequire } from "node:module";
import { WebSocket, WebSocketServer } from "ws";

const require = createRequire(import.meta.url);
const domains = ["browser", "js"].flatMap((part) => require(`devtools-protocol/json/${part}_protocol.json`).domains);
const definitions = new Map();
for (const { domain, types = [], commands = [], events = [] } of domains) {
  for (const type of types) definitions.set(`${domain}.${type.id}`, type);
  for (const { name, returns = [] } of commands) definitions.set(`${domain}.${name}`, { properties: returns });
  for (const { name, parameters = [] } of events) definitions.set(`${domain}.${name}`, { properties: parameters });
}

const IS = {
  any: () => true,
  array: Array.isArray,
  boolean: (value) => typeof value === "boolean",
  integer: Number.isInteger,
  number: (value) => typeof value === "number",
  object: (value) => typeof value === "object" && value !== null,
  string: (value) => typeof value === "string",
};

function* faultsIn(value, type, domain, path) {
  if (type.$ref) {
    const name = type.$ref.includes(".") ? type.$ref : `${domain}.${type.$ref}`;
    return yield* faultsIn(value, definitions.get(name), name.split(".")[0], path);
  }
  if (!IS[type.type ?? "object"](value)) return yield `${path} is no ${type.type}`;
  if (type.enum && !type.enum.includes(value)) yield `${path} cannot be ${value}`;
  for (const item of type.items ? value : []) yield* faultsIn(item, type.items, domain, `${path}[]`);
  if (!type.properties) return;
  for (const name of Object.keys(value))
    if (!type.properties.some((known) => known.name === name)) yield `${path}.${name} is unknown`;
  for (const field of type.properties) {
    if (field.name in value) yield* faultsIn(value[field.name], field, domain, `${path}.${field.name}`);
    else if (!field.optional) yield `${path}.${field.name} is missing`;
  }
}

export async function checkedEndpoint(browserUrl) {
  const { webSocketDebuggerUrl } = await (await fetch(`${browserUrl}/json/version`)).json();
  const [server, faults] = [new WebSocketServer({ host: "127.0.0.1", port: 0 }), new Set()];
  server.on("connection", (client) => {
    const [browser, methods] = [new WebSocket(webSocketDebuggerUrl), new Map()];
    const opened = once(browser, "open");
    client.on("message", async (text) => {
      const { id, method, sessionId } = JSON.parse(text);
      methods.set(`${sessionId} ${id}`, method);
      await opened;
      browser.send(`${text}`);
    });
    browser.on("message", (text) => {
      const { id, sessionId, method = methods.get(`${sessionId} ${id}`), result, params = result } = JSON.parse(text);
      for (const fault of params ? faultsIn(params, definitions.get(method), method.split(".")[0], method) : [])
        faults.add(fault);
      client.send(`${text}`);
    });
    client.on("close", () => browser.close());
    browser.on("close", () => client.close());
  });
  await once(server, "listening");
  return { url: `ws://127.0.0.1:${server.address().port}`, faults, close: () => server.close() };
}
