// Checks a HAR file against the format's published schema. Usage: har.js FILE

import { readFileSync } from "node:fs";
import process from "node:process";
import { har } from "har-validator";

await har(JSON.parse(readFileSync(process.argv[2], "utf8")));
