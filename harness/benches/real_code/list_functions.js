// Prints the file and the name of each function that an installed package exports, as JSON. Classes are left out.
const { existsSync } = require("node:fs");
const { Session } = require("node:inspector");
const { createRequire } = require("node:module");
const { dirname, join, relative } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");

async function main(folder, name) {
  const session = new Session();
  const scripts = new Map();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => scripts.set(params.scriptId, params.url));
  const ask = (method, parameters) => new Promise((resolve) => session.post(method, parameters, (_, it) => resolve(it)));
  await ask("Debugger.enable");
  const entry = createRequire(join(folder, "index.js")).resolve(name);
  const loaded = await import(pathToFileURL(entry));
  const found = new Map();
  for (const [key, value] of Object.entries({ ...loaded.default, ...loaded })) {
    if (typeof value !== "function" || /^class\b/.test(String(value)) || !/^[a-z]/.test(key) || key === "default") continue;
    globalThis.subject = value;
    const { result } = await ask("Runtime.evaluate", { expression: "subject" });
    const { internalProperties } = await ask("Runtime.getProperties", { objectId: result.objectId });
    const place = internalProperties.find((property) => property.name === "[[FunctionLocation]]");
    // A function that a factory made has the factory's place, so a file of its own name goes first.
    const ownFile = join(dirname(entry), `${key}.js`);
    const file = existsSync(ownFile) ? ownFile : place && fileURLToPath(scripts.get(place.value.value.scriptId));
    if (file) found.set(value, [relative(folder, file), existsSync(ownFile) ? key : value.name || "exports"]);
  }
  console.log(JSON.stringify([...found.values()]));
}

main(process.argv[2], process.argv[3]);
