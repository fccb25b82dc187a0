// Passes on the keys that the control in focus has no use for, under the names that the commands give them.

import { UNFINISHED, enter, isUnfinished, wanting } from "./events.js";

/** @import {Outbox} from "./outbox.js" */

/** @type {Record<string, string>} */
const NAMES = {
  ArrowLeft: "Left",
  ArrowRight: "Right",
  ArrowUp: "Up",
  ArrowDown: "Down",
  Enter: "Return",
  Delete: "Del",
  PageUp: "PgUp",
  PageDown: "PgDown",
  " ": "Space",
};
const ARROWS = ["Left", "Right", "Up", "Down"];
const PRESSING = ["Space", "Return"];
const EDITING = ["A", "C", "V", "X", "Left", "Right", "Del", "Backspace"]; // with Ctrl
const UNDOING = ["Y", "Z"];

/**
 * @param {HTMLElement} root
 * @param {Outbox} outbox
 */
export function passKeys(root, outbox) {
  root.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const [name, control] = [nameOf(event), event.ctrlKey || event.metaKey];
    if (event.altKey || event.isComposing || event.defaultPrevented || controlUses(target, name, control)) return;
    if (!control && (walkList(event, target, name) || startTyping(root, event))) return;
    const isSign = name.length === 1 && name.toLowerCase() === name; // Shift has only chosen the sign
    const chord = `${control ? "Ctrl+" : ""}${event.shiftKey && !isSign ? "Shift+" : ""}${name}`;
    const listener = wanting(event, "key");
    const claimed = root.querySelector("[data-keys]")?.getAttribute("data-keys")?.split(" ") ?? [];
    const isForListener = listener !== null && !control && [...ARROWS, ...PRESSING].includes(name);
    if (!(claimed.includes(chord) || isForListener || ["Left", "Right", "Escape"].includes(chord))) return;
    event.preventDefault();
    if (name === "Escape") target.removeAttribute(UNFINISHED); // what was typed is dropped
    enter(target);
    const key = { name, chord, control, shift: event.shiftKey, repeated: event.repeat, target: listener?.id ?? "" };
    outbox.send("", "key", key, event.repeat);
  });
  root.addEventListener("keyup", (event) => {
    const listener = wanting(event, "key-up");
    if (listener) outbox.send(listener.id, "key-up", nameOf(event));
  });
}

/** @param {KeyboardEvent} event */
function nameOf({ key = "" }) {
  return NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isTextBox(element) {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && element.type === "text");
}

/** @type {(target: HTMLElement, name: string, control: boolean) => boolean} */
function controlUses(target, name, control) {
  if (target instanceof HTMLTextAreaElement && ["Up", "Down", "Return"].includes(name)) return true;
  if (isTextBox(target)) {
    const hasOwnUndo = isUnfinished(target) || (target.matches('[data-on~="input"]') && target.value !== "");
    if (control) return UNDOING.includes(name) ? hasOwnUndo : EDITING.includes(name);
    if (name === "Left" || name === "Right") return target.value !== "";
    return !["Escape", "PgUp", "PgDown", "Up", "Down", "Return"].includes(name);
  }
  if (control || name === "Escape") return false;
  if (target.matches("select")) return !["Left", "Right", "PgUp", "PgDown"].includes(name);
  if (target.matches('[type="range"]')) return [...ARROWS, "Home", "End"].includes(name);
  return target.matches('button, input, summary, [role="button"]') && PRESSING.includes(name);
}

/**
 * Up and Down move the focus through a menu or a list. Returns whether they did.
 * @type {(event: Event, target: HTMLElement, name: string) => boolean}
 */
function walkList(event, target, name) {
  const buttons = [...(target.closest("[data-arrows]")?.querySelectorAll("button:enabled") ?? [])];
  if (!buttons.length || (name !== "Up" && name !== "Down")) return false;
  const place = buttons.indexOf(target);
  const next = name === "Down" ? (place + 1) % buttons.length : Math.max(place, 0) - 1;
  /** @type {HTMLElement} */ (buttons.at(next)).focus();
  event.preventDefault();
  return true;
}

/**
 * While an answer is wanted, a letter goes into its box, and fires no command. Returns whether it did.
 * @type {(root: HTMLElement, event: KeyboardEvent) => boolean}
 */
function startTyping(root, event) {
  const field = root.querySelector("[data-takes-typing]:not([inert] *)");
  if (!isTextBox(field) || event.key.trim().length !== 1) return false;
  field.focus();
  field.setSelectionRange(field.value.length, field.value.length);
  return true;
}
