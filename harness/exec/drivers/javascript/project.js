// Loads a user's file with node's own loader, so that it finds its siblings and node_modules. Only node runs this.
/* exported loadInItsProject */

const TYPESCRIPT = /\.[cm]?ts$/;
// Bundlers and TypeScript let an import leave these out.
const ENDINGS = [".ts", ".js", ".mts", ".mjs", "/index.ts", "/index.js"];
const MODULE_SYNTAX = /^\s*(import\s*[\w{*"']|export\s)/m;
const EXPORTED_TYPE = /^\s*export\s+(?:declare\s+)?(?:type|interface)\s+([\w$]+)/gm;
const NAMED_IMPORTS = /^(import\s+(?:[\w$]+\s*,\s*)?)\{([^}]*)\}\s*from\s*["'][^"']*["'];?/gm;
const DECLARED = Symbol.for("nxlab.declared");

const occurrences = (text, word) => text.split(/[^\w$]+/).filter((other) => other === word).length;

/** TypeScript drops an import that names only types, and node doesn't. */
function withoutUnusedImports(code) {
  return code.replace(NAMED_IMPORTS, (statement, start, names) => {
    const isUsed = (local) => occurrences(code, local) > occurrences(statement, local);
    const used = names.split(",").filter((name) => name.trim() && isUsed(name.trim().split(/\s+/).pop()));
    if (used.length === 0 && !start.includes(",")) return "";
    return statement.replace(`{${names}}`, () => `{${used.join(",")}}`);
  });
}

function asJavaScript(source) {
  const code = withoutUnusedImports(require("node:module").stripTypeScriptTypes(source, { mode: "transform" }));
  // Another file may export these again, without saying that they are types.
  const types = new Set(Array.from(source.matchAll(EXPORTED_TYPE), (match) => match[1]));
  const placeholders = [...types].filter((name) => occurrences(code, name) === 0);
  return code + placeholders.map((name) => `\nexport const ${name} = undefined;`).join("");
}

function resolveAsBundlersDo(specifier, context, nextResolve) {
  try {
    return nextResolve(specifier, context);
  } catch (error) {
    if (!specifier.startsWith(".")) throw error;
    for (const spelling of [specifier.replace(/js$/, "ts"), ...ENDINGS.map((ending) => specifier + ending)]) {
      try {
        return nextResolve(spelling, context);
      } catch {
        // The next spelling may be there.
      }
    }
    // A sibling that is missing is a fault of the code, and not of the sandbox.
    throw Object.assign(new Error(`the project has no file ${specifier}`), { code: error.code });
  }
}

/**
 * Returns what the file exports, and what it declares under `name`. For a revision, `moved` has the working tree and the
 * copy, so that a link in node_modules can't lead back to today's code. `tracedFiles` has, by path, the sources with
 * probes that are to run in the place of those on disk.
 */
function loadInItsProject({ path, moved }, name, tracedFiles) {
  const { createRequire, registerHooks } = require("node:module");
  const { readFileSync } = require("node:fs");
  const { fileURLToPath, pathToFileURL } = require("node:url");
  const [tree, copy] = (moved ?? []).map((folder) => `${pathToFileURL(folder)}/`);
  const capture = `\n;globalThis[Symbol.for("${DECLARED.description}")] = typeof ${name} === "function" && ${name};`;

  registerHooks({
    resolve(specifier, context, nextResolve) {
      const found = resolveAsBundlersDo(specifier, context, nextResolve);
      const isTodaysCode = moved && found.url.startsWith(tree) && !found.url.includes("/node_modules/", tree.length - 1);
      if (!isTodaysCode || found.url.startsWith(copy)) return found;
      return { ...found, url: copy + found.url.slice(tree.length), shortCircuit: true };
    },
    load(url, context, nextLoad) {
      const file = url.startsWith("file:") ? fileURLToPath(url) : "";
      const addition = file === path && name !== "default" ? capture : "";
      const traced = tracedFiles?.[file];
      if (TYPESCRIPT.test(file)) {
        const source = traced ?? readFileSync(file, "utf8");
        const format = MODULE_SYNTAX.test(source) ? "module" : "commonjs";
        return { format, source: asJavaScript(source) + addition, shortCircuit: true };
      }
      const loaded = nextLoad(url, context);
      return addition || traced ? { ...loaded, source: (traced ?? readFileSync(file, "utf8")) + addition } : loaded;
    },
  });
  const exported = createRequire(path)(path);
  return { exported, declared: globalThis[DECLARED] };
}
