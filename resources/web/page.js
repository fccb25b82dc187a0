// The published page: it starts Python in a worker, shows how far that has come, and can stop work that is slow.

import { App } from "./app.js";
import { downloadArchives } from "./downloads.js";
import { KeptFiles } from "./storage.js";

const PATIENCE = 1500; // milliseconds of work, after which it can be stopped
const DOWNLOAD_SHARE = 0.6; // of the progress bar. The worker reports the rest
const LAST_CHANCE = 1200; // milliseconds that Python then has to stop by itself

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [loading, working] = [byId("loading"), byId("working")];
const [loadingWords, loadingBar] = [byId("status"), /** @type {HTMLProgressElement} */ (byId("loaded"))];

/** @type {Worker} */ let worker;
/** @type {App} */ let app;
let turnStarted = Infinity; // while Python is in the middle of a turn
let fitStarted = Infinity; // while a fit is still to come
let stopAsked = Infinity;

const kept = new KeptFiles((changes) => app.outbox.send("", "stored", changes));
const canKeep = kept.open().then(
  () => true,
  () => false,
);

/** @param {boolean} stopped Whether it takes the place of a Python that was stopped. */
async function start(stopped) {
  const root = document.createElement("div");
  document.querySelector(".kernel-explorer")?.remove();
  document.body.prepend(root);
  loadingWords.id = "status";
  loading.hidden = false;
  turnStarted = fitStarted = stopAsked = Infinity;
  app = new App(root, (events) => worker.postMessage({ events }));
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }) => hear(data, root));
  worker.addEventListener("error", (event) => fail(event.message ?? "A file of this page is missing."));
  for (const { name, content } of downloadArchives(showLoaded)) {
    content.then(
      (buffer) => worker.postMessage({ name, content: buffer }, [buffer]),
      (error) => fail(error.message),
    );
  }
  if (!(await canKeep)) app.outbox.send("", "storage-failed");
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const touch = matchMedia("(hover: none)").matches;
  const content = { address: location.hash.slice(1), dark, touch, files: kept.files, stopped };
  worker.postMessage({ name: "start", content });
}

/** @type {(message: any, root: HTMLElement) => Promise<void>} */
async function hear(message, root) {
  if (message.failure) return fail(message.failure);
  if (message.working) return void (turnStarted = performance.now());
  if (message.started) return void (loadingBar.value = DOWNLOAD_SHARE + (1 - DOWNLOAD_SHARE) * message.started);
  const update = JSON.parse(message.update);
  turnStarted = Infinity;
  fitStarted = update.busy ? Math.min(fitStarted, performance.now()) : Infinity;
  if (!update.busy) stopAsked = Infinity;
  kept.keep(update.stored).catch(() => app.outbox.send("", "storage-failed"));
  loadingWords.removeAttribute("id");
  await app.show(update, message.buffers);
  document.title = `${update.title} — Kernel Explorer`;
  document.documentElement.dataset.theme = root.querySelector("[data-theme]")?.getAttribute("data-theme") ?? "";
  if (update.live && !loading.hidden) {
    loading.hidden = true;
    if (window === top) root.focus();
  }
}

/** @param {number} bytes Of the archives. */
function showLoaded(bytes) {
  const share = bytes / Number(document.body.dataset.bytes);
  if (loadingBar.hidden) return; // a failure is on show
  loadingWords.textContent = share < 1 ? `Loading… ${Math.round(100 * share)}%` : "Starting…";
  loadingBar.value = DOWNLOAD_SHARE * share;
}

/** @param {string} cause */
function fail(cause) {
  worker.terminate();
  turnStarted = fitStarted = stopAsked = Infinity;
  document.querySelector(".kernel-explorer")?.remove();
  loadingWords.id = "status";
  loadingWords.textContent = `Kernel Explorer cannot go on. Try reloading the page. ${cause}`;
  loading.hidden = false;
  loadingBar.hidden = true;
}

function watch() {
  const now = performance.now();
  working.hidden = now - Math.min(turnStarted, fitStarted) < PATIENCE;
  if (now - Math.max(stopAsked, turnStarted) > LAST_CHANCE) {
    worker.terminate();
    start(true);
  }
}

byId("stop").addEventListener("click", () => {
  stopAsked = performance.now();
  app.outbox.send("", "stop");
});
addEventListener("hashchange", () => app.outbox.send("", "address", location.hash.slice(1)));
setInterval(watch, 200);
start(false);
