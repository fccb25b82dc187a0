// The front end, for a page and for a notebook alike. It shows Python's updates, and passes events on.

import { Regions } from "./elements.js";
import { ControlEvents } from "./events.js";
import { passKeys } from "./keys.js";
import { Outbox } from "./outbox.js";
import { Drawings } from "./paint.js";
import { passPointerEvents } from "./pointer.js";
import { Requests } from "./requests.js";

/** @import {Tree} from "./elements.js" */
/** @import {PageEvent} from "./outbox.js" */
/** @import {SentDrawing} from "./paint.js" */

/**
 * @typedef {object} Update
 * @property {Record<string, Tree>} regions Those that have changed.
 * @property {Record<string, SentDrawing>} drawings
 * @property {number} arrays The place of the drawings' buffer.
 * @property {[string, ...unknown[]][]} requests
 * @property {boolean} answers Whether it follows from a batch of events.
 */

export class App {
  #root;
  #regions;
  #controls;
  #requests;
  #drawings = new Drawings();
  #sizes = new ResizeObserver((entries) => entries.forEach((entry) => this.#tellSize(entry.target)));
  #showing = Promise.resolve();
  #paintingIsDue = false;

  /**
   * @param {HTMLElement} root
   * @param {(events: PageEvent[]) => void} deliver
   * @param {number} mostOut Batches of events that may wait for their answers.
   */
  constructor(root, deliver, mostOut = 1) {
    this.#root = root;
    this.outbox = new Outbox(deliver, mostOut);
    this.#regions = new Regions(root);
    this.#controls = new ControlEvents(root, this.outbox);
    this.#requests = new Requests(root, this.outbox);
    root.className = "kernel-explorer";
    root.tabIndex = -1;
    root.addEventListener("input", (event) => showProgress(/** @type {HTMLInputElement} */ (event.target)), true);
    passPointerEvents(root, this.outbox);
    passKeys(root, this.outbox);
    this.#watchDensity();
  }

  /**
   * Updates are shown in the order in which they come.
   * @param {Update} update
   * @param {ArrayBuffer[]} buffers
   */
  show(update, buffers) {
    this.#showing = this.#showing.then(() => this.#show(update, buffers)).catch(reportError);
    return this.#showing;
  }

  /** @type {(update: Update, buffers: ArrayBuffer[]) => Promise<void>} */
  async #show(update, buffers) {
    if (update.answers) this.outbox.answered(); // first, so that Python works while we paint
    const hadFocus = this.#root.matches(":focus-within");
    this.#drawings.keep(update.drawings, buffers[update.arrays]);
    const made = this.#regions.update(update.regions);
    this.#regions.showValues((field) => this.#controls.isInUse(field));
    this.#root.querySelectorAll("input").forEach(showProgress);
    this.#placeFocus(made, hadFocus);
    this.#requests.buffers = buffers;
    for (const [name, ...values] of update.requests) await /** @type {any} */ (this.#requests)[name](...values);
    for (const element of made) if (element.matches(".page, .picture")) this.#sizes.observe(element);
    this.#paintSoon();
  }

  /**
   * When the element in focus goes, the keys belong to the main picture.
   * @type {(made: HTMLElement[], hadFocus: boolean) => void}
   */
  #placeFocus(made, hadFocus) {
    const wanted = made.findLast((element) => element.hasAttribute("data-autofocus"));
    if (wanted) {
      wanted.focus();
      if (wanted instanceof HTMLInputElement) wanted.select();
    } else if (hadFocus && !this.#root.matches(":focus-within")) {
      const within = this.#root.querySelector('[role="dialog"]') ?? this.#root.querySelector("#canvas") ?? this.#root;
      /** @type {HTMLElement} */ (within).focus({ preventScroll: true });
    }
  }

  /** @param {Element} element The page, or the holder of a picture. */
  #tellSize(element) {
    const [width, height] = [element.clientWidth, element.clientHeight];
    const target = element.matches(".picture") ? (element.firstElementChild?.id ?? "") : "";
    if (!element.isConnected) this.#sizes.unobserve(element);
    else if (width && height) this.outbox.send(target, "size", [width, height, devicePixelRatio]);
    this.#paintSoon();
  }

  #watchDensity() {
    const changed = () => {
      this.#root.querySelectorAll(".picture").forEach((picture) => this.#tellSize(picture));
      this.#watchDensity();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
  }

  #paintSoon() {
    if (this.#paintingIsDue) return;
    this.#paintingIsDue = true;
    requestAnimationFrame(() => {
      this.#paintingIsDue = false;
      this.#root.querySelectorAll("canvas").forEach((canvas) => this.#drawings.show(canvas));
    });
  }
}

/**
 * A slider's groove is tinted up to its handle.
 * @param {HTMLInputElement} field
 */
function showProgress(field) {
  if (field.type !== "range") return;
  const [low, high] = [Number(field.min), Number(field.max)];
  field.style.setProperty("--progress", String((field.valueAsNumber - low) / (high - low || 1)));
}
