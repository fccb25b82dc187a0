// Events on their way to Python. Few batches are out at a time, so slow answers never build up a backlog.

/** @typedef {[target: string, kind: string, value: unknown]} PageEvent */

export class Outbox {
  /** @type {PageEvent[]} */ #waiting = [];
  /** @type {PageEvent[][]} */ #unanswered = [];
  #lastIsReplaceable = false;
  #deliver;
  #mostOut;

  /**
   * @param {(events: PageEvent[]) => void} deliver
   * @param {number} mostOut More than one batch helps where they are long on their way.
   */
  constructor(deliver, mostOut) {
    this.#mostOut = mostOut;
    this.#deliver = deliver;
  }

  /**
   * A replaceable event takes the place of one just like it that still waits.
   * @param {string} target An element's id, or nothing for the page as a whole.
   * @param {string} kind
   * @param {unknown} value
   */
  send(target, kind, value = null, replaceable = false) {
    const last = this.#waiting.at(-1);
    if (replaceable && this.#lastIsReplaceable && last?.[0] === target && last[1] === kind) this.#waiting.pop();
    this.#waiting.push([target, kind, value]);
    this.#lastIsReplaceable = replaceable;
    queueMicrotask(() => this.#flush());
  }

  /** Python has dealt with the oldest batch that is out. */
  answered() {
    this.#unanswered.shift();
    this.#flush();
  }

  /**
   * Whether Python has yet to deal with an event of this element.
   * @param {string} target
   */
  holds(target) {
    return [...this.#unanswered.flat(), ...this.#waiting].some((event) => event[0] === target);
  }

  #flush() {
    if (this.#unanswered.length >= this.#mostOut || !this.#waiting.length) return;
    const batch = this.#waiting.splice(0);
    this.#unanswered.push(batch);
    this.#deliver(batch);
  }
}
