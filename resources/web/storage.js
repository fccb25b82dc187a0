// Keeps the files of Python's state folder in IndexedDB, and tells the site's other tabs of each change.

/** @typedef {Record<string, string | null>} Changes By a file's name: its content, or null once it is gone. */

const STORE = "files";

export class KeptFiles {
  #name = `kernel-explorer ${new URL(".", location.href).pathname}`;
  #tabs = new BroadcastChannel(this.#name);
  /** @type {IDBDatabase | undefined} */ #database;
  /** @type {Changes} */ files = {}; // all of them, also where the browser keeps none

  /** @param {(changes: Changes) => void} changedElsewhere */
  constructor(changedElsewhere) {
    this.#tabs.addEventListener("message", ({ data }) => {
      Object.assign(this.files, data);
      changedElsewhere(data);
    });
  }

  /** It fails where the browser keeps nothing. */
  async open() {
    const opening = indexedDB.open(this.#name);
    opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore(STORE));
    this.#database = await resultOf(opening);
    const store = this.#database.transaction(STORE).objectStore(STORE);
    const [names, contents] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
    this.files = { ...Object.fromEntries(names.map((name, i) => [name, contents[i]])), ...this.files };
  }

  /**
   * It fails if the browser refuses them.
   * @param {Changes} changes
   */
  async keep(changes) {
    if (!Object.keys(changes).length) return;
    Object.assign(this.files, changes);
    this.#tabs.postMessage(changes);
    if (!this.#database) return;
    const transaction = this.#database.transaction(STORE, "readwrite");
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) transaction.objectStore(STORE).delete(name);
      else transaction.objectStore(STORE).put(content, name);
    }
    transaction.commit();
    await new Promise((resolve, reject) => Object.assign(transaction, { oncomplete: resolve, onabort: reject }));
  }
}

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });
}
