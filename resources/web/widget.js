// The front end in a notebook, through anywidget. Python runs in the notebook's kernel.

import { App } from "./app.js";

const BATCHES_OUT = 4; // the way to a kernel and back can take a tenth of a second
const NO_KERNEL = "This picture is live only while its notebook runs. Run the cell to start it.";
const ELSEWHERE = "This picture has moved to another output.";

/** @param {{model: any, el: HTMLElement}} context */
function render({ model, el }) {
  const view = String(Math.random()); // Python draws for the latest view alone
  const holder = el.appendChild(document.createElement("div"));
  const shadow = holder.attachShadow({ mode: "open" }); // the notebook's styles and ids stay apart from ours
  const [style, root] = [document.createElement("style"), document.createElement("div")];
  style.textContent = model.get("style_sheet");
  root.textContent = NO_KERNEL;
  shadow.append(style, root);
  holder.dataset.lmSuppressShortcuts = "true"; // JupyterLab's
  holder.style.height = `${model.get("height")}px`;
  const app = new App(root, (events) => model.send({ view, events }), BATCHES_OUT);

  /** @type {(message: {view: string, update: string}, parts: DataView<ArrayBuffer>[]) => void} */
  function hear(message, parts) {
    const buffers = parts.map((part) => part.buffer.slice(part.byteOffset, part.byteOffset + part.byteLength));
    if (message.view === view) app.show(JSON.parse(message.update), buffers);
    else if (root.firstElementChild) root.textContent = ELSEWHERE;
  }

  model.on("msg:custom", hear);
  model.send({ view, dark: isOnDark(el) });
  return () => model.off("msg:custom", hear);
}

/**
 * Notebooks name their themes in many ways, but all have light text on a dark one.
 * @param {HTMLElement} element
 */
function isOnDark(element) {
  const colour = getComputedStyle(element.isConnected ? element : document.body).color;
  return Number(colour.match(/\d+/)?.[0] ?? 0) > 127;
}

export default { render };
