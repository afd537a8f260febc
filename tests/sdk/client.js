// Drives the browser with the official MCP SDK.
// Usage: client.js PAGE stdio BINARY, or client.js PAGE http URL TOKEN

import assert from "node:assert/strict";
import process from "node:process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [page, kind, where, token] = process.argv.slice(2);
const transport =
  kind === "stdio"
    ? new StdioClientTransport({ command: where, args: ["mcp"], env: process.env })
    : new StreamableHTTPClientTransport(new URL(where), {
        requestInit: { headers: { Authorization: `Bearer ${token}` } },
      });
const client = new Client({ name: "sdk-test", version: "1" });
await client.connect(transport);
const call = (name, args) => client.callTool({ name: `browser_${name}`, arguments: args });

assert.match(client.getInstructions(), /browser_read/);
const { tools } = await client.listTools();
assert.equal(tools.find((tool) => tool.name === "browser_read").annotations.readOnlyHint, true);
assert.equal(tools.find((tool) => tool.name === "browser_click").annotations.readOnlyHint, false);

const snapshot = (await call("navigate", { url: page })).content[0].text;
await call("fill", { ref: snapshot.match(/textbox "City" \[(e\d+)\]/)[1], value: kind });
await call("click", { text: "Find" });

const failure = await call("click", { text: "Absent", timeoutMs: 0 });
assert.equal(failure.isError, true);
assert.match(failure.content[0].text, /^not_found/);
assert.equal((await call("screenshot", {})).content[1].mimeType, "image/png");
await client.close();
