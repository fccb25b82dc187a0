// Runs Python away from the page, and gives it a turn for each batch of events and whenever it has work due.

import { settingsFor, unpack } from "./python.js";

/** @type {any} */ let visit;
/** @type {unknown[] | undefined} */ let waiting; // events
/** @type {ReturnType<typeof setTimeout> | undefined} */ let timer;

addEventListener("message", ({ data }) => {
  if (data.events) waiting = data.events;
  if (data.events && visit) turn();
});
addEventListener("unhandledrejection", (event) => fail(event.reason));
begin().catch(fail);

async function begin() {
  const start = sent("start");
  const [interpreter, library, packages, site] = ["interpreter", "library", "packages", "site"].map(sent);
  serveInterpreter(interpreter);
  const [loader, glue] = await Promise.all(["pyodide.js", "pyodide.asm.js"].map((name) => import(`./${name}`)));
  const indexURL = new URL(".", import.meta.url).href;
  const pyodide = await loader.loadPyodide({ indexURL, createPyodideModule: glue.default, ...settingsFor(library) });
  Object.assign(globalThis, { pyodide }); // for the browser's console, and the tests
  for (const files of await Promise.all([packages, site])) unpack(pyodide.FS, files);
  postMessage({ started: 0.4 });
  const module = pyodide.runPython(`
    import gc
    gc.disable()  # importing makes many objects, and no garbage
    from kernel_explorer.web import visit
    gc.freeze()
    gc.enable()
    visit`);
  postMessage({ started: 0.9 });
  postMessage({ working: true });
  visit = module.Visit("/site", JSON.stringify(await start));
  turn();
}

/**
 * An archive, or how the visit starts. The page sends each as soon as it has it.
 * @type {(name: string) => Promise<any>}
 */
function sent(name) {
  return new Promise((resolve) => {
    addEventListener("message", ({ data }) => data.name === name && resolve(data.content));
  });
}

/**
 * Pyodide fetches its WebAssembly by a fixed name, and takes it in no other way.
 * @param {Promise<ArrayBuffer>} interpreter
 */
function serveInterpreter(interpreter) {
  const [fetchOthers, headers] = [fetch, { "Content-Type": "application/wasm" }];
  globalThis.fetch = async (address, options) =>
    String(address).endsWith("/pyodide.asm.wasm")
      ? new Response(await interpreter, { headers })
      : fetchOthers(address, options);
}

function turn() {
  const events = waiting;
  waiting = undefined;
  clearTimeout(timer);
  postMessage({ working: true });
  try {
    const result = visit.turn(JSON.stringify(events ?? []));
    const [update, arrays, rest] = result.toJs();
    result.destroy();
    const buffers = arrays.map((/** @type {Uint8Array} */ array) => array.buffer);
    postMessage({ update, buffers }, { transfer: buffers });
    if (rest !== undefined) timer = setTimeout(turn, Math.ceil(1000 * rest));
  } catch (error) {
    fail(error);
  }
}

/** @param {any} error */
function fail(error) {
  console.error(error);
  postMessage({ failure: String(error?.message ?? error).trim().split("\n").at(-1) });
}
