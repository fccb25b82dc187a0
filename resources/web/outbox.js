// Events on their way to Python. One batch is out at a time, so a slow answer never builds up a backlog.

/** @typedef {[target: string, kind: string, value: unknown]} PageEvent */

export class Outbox {
  /** @type {PageEvent[]} */ #waiting = [];
  /** @type {PageEvent[]} */ #unanswered = [];
  #lastIsReplaceable = false;
  #deliver;

  /** @param {(events: PageEvent[]) => void} deliver */
  constructor(deliver) {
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

  /** Python has dealt with the batch that was out. */
  answered() {
    this.#unanswered = [];
    this.#flush();
  }

  /**
   * Whether Python has yet to deal with an event of this element.
   * @param {string} target
   */
  holds(target) {
    return [...this.#unanswered, ...this.#waiting].some((event) => event[0] === target);
  }

  #flush() {
    if (this.#unanswered.length || !this.#waiting.length) return;
    [this.#unanswered, this.#waiting] = [this.#waiting, []];
    this.#deliver(this.#unanswered);
  }
}
