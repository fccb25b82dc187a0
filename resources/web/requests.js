// What Python can ask of the page, besides showing elements and drawings.

import { MATHEMATICS, measure } from "./paint.js";

/** @import {Outbox} from "./outbox.js" */

/** Its public methods are the requests. A number that stands for a buffer is its place in `buffers`. */
export class Requests {
  /** @type {ArrayBuffer[]} */ buffers = [];
  #root;
  #outbox;
  #voice = document.createElement("div");

  /**
   * @param {HTMLElement} root
   * @param {Outbox} outbox
   */
  constructor(root, outbox) {
    this.#root = root;
    this.#outbox = outbox;
    this.#voice.className = "kernel-explorer-voice";
    this.#voice.ariaLive = "polite";
    root.after(this.#voice);
  }

  /** @param {number} buffer */
  async font(buffer) {
    document.fonts.add(await new FontFace(MATHEMATICS, this.buffers[buffer]).load());
  }

  /** @param {string} characters */
  measure(characters) {
    this.#outbox.send("", "widths", measure(characters));
  }

  /** @type {(text: string, urgent: boolean) => void} */
  speak(text, urgent) {
    this.#voice.ariaLive = urgent ? "assertive" : "polite";
    this.#voice.textContent = text;
  }

  /** @param {string} id */
  focus(id) {
    this.#element(id)?.focus({ preventScroll: true });
  }

  /**
   * Scroll the element's own list or column, and never a page around ours.
   * @param {string} id
   */
  reveal(id) {
    const element = this.#element(id);
    const list = element?.closest(".flow, .scrolls");
    if (!element || !list) return;
    const top = element.getBoundingClientRect().top - list.getBoundingClientRect().top + list.scrollTop;
    bringIntoSight(list, top, top + element.offsetHeight);
  }

  /** @type {(id: string, top: number, bottom: number) => void} */
  scroll(id, top, bottom) {
    const list = this.#element(id);
    if (list) bringIntoSight(list, top, bottom);
  }

  /** @type {(name: string, buffer: number) => void} */
  download(name, buffer) {
    save(name, new Blob([this.buffers[buffer]], { type: "application/octet-stream" }));
  }

  /** @type {(name: string, id: string) => void} */
  downloadPicture(name, id) {
    /** @type {HTMLCanvasElement} */ (this.#element(id)).toBlob((picture) => picture && save(name, picture));
  }

  /** @param {number} limit Of a file's bytes. One that is larger is passed on by name alone. */
  choose(limit) {
    const chooser = Object.assign(document.createElement("input"), { type: "file" });
    chooser.addEventListener("change", async () => {
      const [file] = chooser.files ?? [];
      if (file) this.#outbox.send("", "file", [file.name, file.size > limit ? null : await base64(file)]);
    });
    chooser.click();
  }

  /** @param {string} fragment */
  address(fragment) {
    history.replaceState(null, "", fragment ? `#${fragment}` : location.pathname + location.search);
  }

  copyAddress() {
    const copying = navigator.clipboard?.writeText(location.href) ?? Promise.reject();
    copying.then(
      () => this.#outbox.send("", "copied"),
      () => this.#outbox.send("", "copied", location.href),
    );
  }

  /**
   * @param {string} id
   * @returns {HTMLElement | null}
   */
  #element(id) {
    return this.#root.querySelector(`#${CSS.escape(id)}`);
  }
}

/** @type {(list: Element, top: number, bottom: number) => void} */
function bringIntoSight(list, top, bottom) {
  list.scrollTop = Math.min(top, Math.max(list.scrollTop, bottom - list.clientHeight));
}

/** @type {(name: string, content: Blob) => void} */
function save(name, content) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(content) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @type {(file: File) => Promise<string>} */
function base64(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.addEventListener("loadend", () => resolve(String(reader.result ?? "").split(",")[1] ?? ""));
    reader.readAsDataURL(file);
  });
}
