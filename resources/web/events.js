// Passes the events of controls on. An element lists the kinds that it wants in data-on:
//
//   click, enter, blur   no value
//   hold                 no value; the page as a whole then hears of "let-go"
//   pick, hover          the data-value under the pointer; hover gives null on leaving
//   input, change        the field's value; a number for a slider, and true or false for a box to tick
//   scroll               the pixels above what is in sight
//   focus                whether the Tab key brought it
//
// pointer.js and keys.js have the other kinds.

/** @import {Outbox} from "./outbox.js" */

export const UNFINISHED = "data-unfinished"; // the attribute of a field that is typed in, but not yet entered

/**
 * The element, at or around the event's target, that wants this kind.
 * @param {Event} event
 * @param {string} kind
 * @returns {HTMLElement | null}
 */
export function wanting(event, kind) {
  return event.target instanceof Element ? event.target.closest(`[data-on~="${kind}"]`) : null;
}

/**
 * Whether something has been typed in this field, and not yet entered.
 * @param {Element} field
 */
export function isUnfinished(field) {
  return field.hasAttribute(UNFINISHED);
}

/**
 * Pass on what has been typed, before a key gives the field another meaning.
 * @param {Element} field
 */
export function enter(field) {
  if (isUnfinished(field)) field.dispatchEvent(new Event("change"));
}

export class ControlEvents {
  /** @type {HTMLElement | null} */ #held = null;
  #hovered = "";
  #cameByTab = false;
  #outbox;

  /**
   * @param {HTMLElement} root
   * @param {Outbox} outbox
   */
  constructor(root, outbox) {
    this.#outbox = outbox;
    /** @type {Record<string, (event: any) => void>} */
    const listeners = {
      click: (event) => this.#click(event),
      input: (event) => this.#input(event),
      change: (event) => this.#change(event),
      pointerdown: (event) => this.#hold(event),
      pointerup: () => this.#letGo(),
      pointercancel: () => this.#letGo(),
      pointerover: (event) => this.#hover(event, event.target),
      pointerout: (event) => this.#hover(event, event.relatedTarget),
      keydown: (event) => this.#keyDown(event),
      keyup: () => this.#letGo(),
      focus: (event) => this.#pass(event, "focus", this.#cameByTab),
      blur: (event) => this.#blur(event),
      scroll: (event) => this.#pass(event, "scroll", event.target.scrollTop, true),
    };
    for (const [kind, listener] of Object.entries(listeners)) root.addEventListener(kind, listener, true);
  }

  /** @param {Element} field */
  isInUse(field) {
    return isUnfinished(field) || field === this.#held || this.#outbox.holds(field.id);
  }

  /** @type {(event: Event, kind: string, value?: unknown, replaceable?: boolean) => boolean} */
  #pass(event, kind, value = null, replaceable = false) {
    const element = wanting(event, kind);
    if (element) this.#outbox.send(element.id, kind, value, replaceable);
    return element !== null;
  }

  /** @param {MouseEvent & {target: HTMLElement}} event */
  #click(event) {
    const picked = event.target.closest("[data-value]")?.getAttribute("data-value");
    if (event.target.matches("input")) return;
    if (picked === undefined || !this.#pass(event, "pick", picked)) this.#pass(event, "click");
  }

  /** @param {Event & {target: HTMLInputElement}} event */
  #input(event) {
    const field = event.target;
    const value = field.type === "range" ? field.valueAsNumber : field.value;
    if (!this.#pass(event, "input", value, true)) field.toggleAttribute(UNFINISHED, true);
  }

  /** @param {Event & {target: HTMLInputElement}} event */
  #change(event) {
    const field = event.target;
    if (field.type === "text" && !isUnfinished(field)) return; // it has been entered already
    field.removeAttribute(UNFINISHED);
    this.#pass(event, "change", field.type === "checkbox" ? field.checked : field.value);
  }

  /** @param {FocusEvent & {target: HTMLElement}} event */
  #blur(event) {
    event.target.removeAttribute(UNFINISHED);
    if (event.target === this.#held) this.#letGo();
    if (event.target.isConnected) this.#pass(event, "blur");
  }

  /** @param {Event} event */
  #hold(event) {
    const slider = wanting(event, "hold");
    this.#cameByTab = false;
    if (slider && slider !== this.#held) {
      this.#letGo();
      this.#held = slider;
      this.#outbox.send(slider.id, "hold");
    }
  }

  #letGo() {
    if (this.#held) this.#outbox.send("", "let-go");
    this.#held = null;
  }

  /** @type {(event: PointerEvent, under: EventTarget | null) => void} */
  #hover(event, under) {
    const element = wanting(event, "hover");
    if (!element || event.pointerType === "touch") return;
    const inner = under instanceof Element && element.contains(under) ? under.closest("[data-value]") : null;
    const value = inner?.getAttribute("data-value") ?? "";
    if (value !== this.#hovered) this.#outbox.send(element.id, "hover", value || null, true);
    this.#hovered = value;
  }

  /** @param {KeyboardEvent & {target: HTMLInputElement}} event */
  #keyDown(event) {
    const { key, target } = event;
    const by = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[key];
    if (by || ["Home", "End", "PageUp", "PageDown"].includes(key)) this.#hold(event);
    this.#cameByTab = key === "Tab";
    if (by && target.dataset.arrowStep) {
      event.preventDefault();
      target.stepUp(by * Number(target.dataset.arrowStep));
      target.dispatchEvent(new Event("input"));
    } else if (target.matches('[role="button"]') && (key === "Enter" || key === " ")) {
      event.preventDefault();
      target.click();
    } else if (key === "Enter" && !event.isComposing) {
      enter(target);
      this.#pass(event, "enter");
    }
  }
}
