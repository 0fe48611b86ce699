// Calls a module's functions for pytest. Each call and each answer is a line of JSON.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const functions = await import(pathToFileURL(process.argv[2]).href);

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parameters] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await functions[name](...parameters) }));
  } catch (error) {
    console.log(JSON.stringify({ thrown: error instanceof Error ? error.stack : error }));
  }
}
