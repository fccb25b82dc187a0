// Under Node, compiles the modules that a visit begins with, by the same Python that will run them.
// Usage: node compile.js RUNTIME ARCHIVE OUTPUT. It writes a zip of the compiled modules.

import { readFileSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

import { settingsFor } from "./python.js";

const [runtime, archive, output] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")).href);
const files = new Uint8Array(readFileSync(archive)).buffer;
const pyodide = await loadPyodide({ indexURL: runtime + sep, ...settingsFor(Promise.resolve(files)) });
writeFileSync(output, pyodide.pyimport("kernel_explorer.web.bytecode").compiled_modules().toJs());
