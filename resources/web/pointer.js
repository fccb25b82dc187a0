// Passes the mouse, the fingers and the wheel on a picture on. Places are pixels from its top left corner.

import { wanting } from "./events.js";

/** @import {Outbox} from "./outbox.js" */

const BUTTONS = ["left", "middle", "right"];
const LINE = 33; // pixels, where a wheel counts in lines

/**
 * @param {HTMLElement} root
 * @param {Outbox} outbox
 */
export function passPointerEvents(root, outbox) {
  /** @type {Map<number, number[]>} */ const fingers = new Map();

  /** @type {(event: PointerEvent, did: string) => void} */
  function pass(event, did) {
    const picture = wanting(event, "mouse");
    if (!picture) return;
    if (did === "press") {
      picture.setPointerCapture(event.pointerId);
      picture.focus({ preventScroll: true });
    }
    const [at, shift] = [place(event, picture), event.shiftKey];
    if (event.pointerType !== "touch") {
      const mouse = { did: did === "cancel" ? "release" : did, at, shift, button: BUTTONS[event.button] ?? "left" };
      outbox.send(picture.id, "mouse", mouse, did === "move" && !event.buttons);
    } else if (did !== "leave") {
      if (did === "press" || did === "move") fingers.set(event.pointerId, at);
      else fingers.delete(event.pointerId);
      outbox.send(picture.id, "touch", { did, down: [...fingers.values()], shift });
    }
  }

  root.addEventListener("pointerdown", (event) => pass(event, "press"));
  root.addEventListener("pointermove", (event) => pass(event, "move"));
  root.addEventListener("pointerup", (event) => pass(event, "release"));
  root.addEventListener("pointercancel", (event) => pass(event, "cancel"));
  root.addEventListener("pointerout", (event) => pass(event, "leave"));
  root.addEventListener("contextmenu", (event) => {
    if (!wanting(event, "mouse")) return;
    event.preventDefault();
    event.stopPropagation();
  });
  root.addEventListener(
    "wheel",
    (event) => {
      const picture = wanting(event, "wheel");
      if (!picture || !(event.ctrlKey || root.matches(":focus-within"))) return; // a page around ours scrolls on
      event.preventDefault();
      const by = [event.deltaX, event.deltaY].map((each) => (event.deltaMode ? LINE * each : each));
      outbox.send(picture.id, "wheel", { at: place(event, picture), by, control: event.ctrlKey });
    },
    { passive: false },
  );
}

/** @type {(event: MouseEvent, picture: HTMLElement) => number[]} */
function place(event, picture) {
  const { left, top } = picture.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}
