// Runs Python away from the page, and gives it a turn for each batch of events and whenever it has work due.

import { settingsFor, untar } from "./python.js";

/** @type {any} */ let visit;
/** @type {unknown[] | undefined} */ let waiting; // events
/** @type {ReturnType<typeof setTimeout> | undefined} */ let timer;

addEventListener("message", ({ data }) => {
  if (data.start) return void begin(data.start, data.bytes).catch(fail);
  waiting = data.events;
  if (visit) turn();
});
addEventListener("unhandledrejection", (event) => fail(event.reason));

/** @type {(start: object, bytes: number) => Promise<void>} `bytes` is the size of the archives together. */
async function begin(start, bytes) {
  let loaded = 0;
  /** @param {string} name */
  const download = (name) => unzipped(name, (count) => postMessage({ loaded: (loaded += count) / bytes }));
  const archives = ["python.bin", "site.bin"].map(async (name) => untar(await (await download(name)).arrayBuffer()));
  const files = Promise.all(archives).then((each) => each.flat());
  serveInterpreter(download("interpreter.bin"));
  const [loader, glue] = await Promise.all(["pyodide.js", "pyodide.asm.js"].map((name) => import(`./${name}`)));
  const indexURL = new URL(".", import.meta.url).href;
  const pyodide = await loader.loadPyodide({ indexURL, createPyodideModule: glue.default, ...settingsFor(files) });
  Object.assign(globalThis, { pyodide }); // for the browser's console, and the tests
  const module = pyodide.pyimport("kernel_explorer.web.visit");
  postMessage({ working: true });
  visit = module.Visit("/site", JSON.stringify(start));
  turn();
}

/**
 * Our archives are compressed by us, and do not depend on the type that a server gives them.
 * @type {(name: string, progressed: (bytes: number) => void) => Promise<Response>}
 */
async function unzipped(name, progressed) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok || !response.body) throw new Error(`The file ${name} is missing (${response.status}).`);
  const counter = new TransformStream({
    transform(chunk, controller) {
      progressed(chunk.length);
      controller.enqueue(chunk);
    },
  });
  const stream = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": "application/wasm" } });
}

/**
 * Pyodide fetches its WebAssembly by a fixed name, and takes it in no other way.
 * @param {Promise<Response>} interpreter
 */
function serveInterpreter(interpreter) {
  const fetchOthers = fetch;
  globalThis.fetch = (address, options) =>
    String(address).endsWith("/pyodide.asm.wasm") ? interpreter : fetchOthers(address, options);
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
