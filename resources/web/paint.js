// Replays the calls of kernel_explorer/web/painter.py on canvases.

/** @typedef {[left: number, top: number, width: number, height: number]} Rect */
/** @typedef {[colour: string, width: number, dashes: number[], cap: string] | null} Pen */
/** @typedef {[offset: number, count: number]} Numbers Their place in the drawing's buffer. */
/** @typedef {{box: Rect, calls: [string, ...any[]][]}} SentDrawing */
/** @typedef {SentDrawing & {buffer: ArrayBuffer, sprite?: HTMLCanvasElement, density?: number}} Drawing */

export const MATHEMATICS = "Kernel Explorer Mathematics";
const SANS = "system-ui, sans-serif";
const MEASURED_SIZE = 100;
const sheet = document.createElement("canvas"); // an image is put on it, to be stretched

/** @type {Record<string, (pixels: number) => string>} */
const FACES = {
  plain: (pixels) => `${pixels}px ${SANS}`,
  bold: (pixels) => `bold ${pixels}px ${SANS}`,
  mathematics: (pixels) => `${pixels}px "${MATHEMATICS}", serif`,
};

/**
 * The width of each character in ems, by face.
 * @param {string} characters
 */
export function measure(characters) {
  const context = contextOf(document.createElement("canvas"));
  const measured = Object.entries(FACES).map(([face, font]) => {
    context.font = font(MEASURED_SIZE);
    const widths = [...characters].map((each) => [each, context.measureText(each).width / MEASURED_SIZE]);
    return [face, Object.fromEntries(widths)];
  });
  return Object.fromEntries(measured);
}

export class Drawings {
  /** @type {Map<string, Drawing>} */ #drawings = new Map();
  /** @type {WeakMap<HTMLCanvasElement, {drawing: Drawing, width: number, density: number}>} */ #shown = new WeakMap();

  /**
   * @param {Record<string, SentDrawing>} drawings
   * @param {ArrayBuffer} buffer
   */
  keep(drawings, buffer) {
    for (const [name, drawing] of Object.entries(drawings)) this.#drawings.set(name, { ...drawing, buffer });
  }

  /**
   * Paint the canvas, if its drawing or its size has changed. A picture is as large as its drawing, pixel for pixel.
   * @param {HTMLCanvasElement} canvas
   */
  show(canvas) {
    const drawing = this.#drawings.get(canvas.dataset.drawing ?? "");
    if (!drawing) return;
    const isPicture = canvas.matches(".picture canvas");
    const [width, density] = [isPicture ? drawing.box[2] : canvas.clientWidth, devicePixelRatio];
    const shown = this.#shown.get(canvas);
    if (!width || (shown?.drawing === drawing && shown.width === width && shown.density === density)) return;
    this.#shown.set(canvas, { drawing, width, density });
    this.#paint(canvas, drawing, (density * width) / drawing.box[2]);
    if (isPicture) {
      canvas.style.width = `${canvas.width / density}px`;
      canvas.style.height = `${canvas.height / density}px`;
    }
    canvas.dispatchEvent(new Event("painted"));
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Drawing} drawing
   * @param {number} scale
   */
  #paint(canvas, drawing, scale) {
    const [left, top, width, height] = drawing.box;
    const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const context = contextOf(canvas);
    context.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    context.clearRect(left, top, width + 1, height + 1);
    this.replay(context, drawing);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Drawing | string} drawing Or its name.
   */
  replay(context, drawing) {
    const found = typeof drawing === "string" ? this.#drawings.get(drawing) : drawing;
    if (!found) return;
    const painter = /** @type {any} */ (new Painter(context, found.buffer, this));
    for (const [name, ...values] of found.calls) painter[name](...values);
  }

  /**
   * A small drawing as an image, whose middle lies between four pixels.
   * @param {string} name
   * @param {number} density
   */
  sprite(name, density) {
    const drawing = /** @type {Drawing} */ (this.#drawings.get(name));
    if (!drawing.sprite || drawing.density !== density) {
      const reach = Math.ceil((drawing.box[2] / 2) * density) / density;
      Object.assign(drawing, { sprite: document.createElement("canvas"), density });
      const sprite = /** @type {HTMLCanvasElement} */ (drawing.sprite);
      this.#paint(sprite, { ...drawing, box: [-reach, -reach, 2 * reach, 2 * reach] }, density);
    }
    return /** @type {HTMLCanvasElement} */ (drawing.sprite);
  }
}

/** Its methods are the calls. */
class Painter {
  #context;
  #buffer;
  #drawings;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {ArrayBuffer} buffer
   * @param {Drawings} drawings
   */
  constructor(context, buffer, drawings) {
    this.#context = context;
    this.#buffer = buffer;
    this.#drawings = drawings;
  }

  /** @type {(rect: Rect, opacity: number) => void} */
  clip(rect, opacity) {
    const [left, top, width, height] = rect.map(Math.round);
    this.#context.save();
    this.#context.beginPath();
    this.#context.rect(left, top, Math.max(0, width), Math.max(0, height));
    this.#context.clip();
    this.#context.globalAlpha *= opacity;
  }

  /** @type {(x: number, y: number, degrees: number) => void} */
  turn(x, y, degrees) {
    this.#context.save();
    this.#context.translate(x, y);
    this.#context.rotate((degrees * Math.PI) / 180);
  }

  restore() {
    this.#context.restore();
  }

  /** @type {(lines: Numbers[], pen: Pen) => void} */
  lines(lines, pen) {
    this.#context.beginPath();
    for (const line of lines) this.#trace(line, Infinity);
    this.#finish(null, pen);
  }

  /** @type {(ends: Numbers, pen: Pen) => void} */
  segments(ends, pen) {
    this.#context.beginPath();
    this.#trace(ends, 2);
    this.#finish(null, pen);
  }

  /** @type {(outline: Numbers, fill: string | null, pen: Pen) => void} */
  polygon(outline, fill, pen) {
    this.#context.beginPath();
    this.#trace(outline, Infinity);
    this.#context.closePath();
    this.#finish(fill, pen);
  }

  /** @type {(rect: Rect, radius: number, fill: string | null, pen: Pen) => void} */
  box(rect, radius, fill, pen) {
    this.#context.beginPath();
    if (radius > 0) this.#context.roundRect(...rect, radius);
    else this.#context.rect(...rect);
    this.#finish(fill, pen);
  }

  /** @type {(x: number, y: number, radius: number, fill: string | null, pen: Pen) => void} */
  circle(x, y, radius, fill, pen) {
    this.#context.beginPath();
    this.#context.arc(x, y, Math.abs(radius), 0, 2 * Math.PI);
    this.#finish(fill, pen);
  }

  /** @type {(rect: Rect, argb: Numbers, width: number, smooth: boolean) => void} */
  image(rect, [offset, count], width, smooth) {
    const argb = new Uint32Array(this.#buffer, offset, count);
    const abgr = argb.map((pixel) => (pixel & 0xff00ff00) | ((pixel >> 16) & 0xff) | ((pixel & 0xff) << 16));
    if (sheet.width !== width || sheet.height !== count / width) Object.assign(sheet, { width, height: count / width });
    sheet.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(abgr.buffer), width), 0, 0);
    this.#context.imageSmoothingEnabled = smooth;
    this.#context.drawImage(sheet, ...rect);
  }

  /** @type {(start: string, rows: Numbers) => void} Each row is x, y and the end of a sprite's name. */
  sprites(start, rows) {
    const [context, values] = [this.#context, new Float32Array(this.#buffer, ...rows)];
    const { a: density, e: left, f: top } = context.getTransform();
    context.save();
    context.resetTransform();
    for (let i = 0; i < values.length; i += 3) {
      const sprite = this.#drawings.sprite(start + values[i + 2], density);
      const [x, y] = [left + density * values[i], top + density * values[i + 1]].map(Math.round);
      context.drawImage(sprite, x - sprite.width / 2, y - sprite.height / 2);
    }
    context.restore();
  }

  /** @type {(left: number, baseline: number, text: string, face: string, pixels: number, colour: string) => void} */
  text(left, baseline, text, face, pixels, colour) {
    this.#context.font = FACES[face](pixels);
    this.#context.fillStyle = colour;
    this.#context.fillText(text, left, baseline);
  }

  /** @type {(name: string) => void} */
  layer(name) {
    this.#drawings.replay(this.#context, name);
  }

  /** @type {(vertices: Numbers, perLine: number) => void} */
  #trace(vertices, perLine) {
    const values = new Float32Array(this.#buffer, ...vertices);
    for (let i = 0; 2 * i < values.length; i++) {
      if (i % perLine) this.#context.lineTo(values[2 * i], values[2 * i + 1]);
      else this.#context.moveTo(values[2 * i], values[2 * i + 1]);
    }
  }

  /** @type {(fill: string | null, pen: Pen) => void} */
  #finish(fill, pen) {
    const context = this.#context;
    if (fill) {
      context.fillStyle = fill;
      context.fill("evenodd");
    }
    if (pen) {
      const [colour, width, dashes, cap] = pen;
      Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: cap === "round" ? "round" : "butt" });
      context.setLineDash(dashes);
      context.stroke();
    }
  }
}

/**
 * Without kerning or hinting, a text is as wide as its characters at any size.
 * @param {HTMLCanvasElement} canvas
 */
function contextOf(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  return Object.assign(context, { fontKerning: "none", textRendering: "geometricPrecision", lineJoin: "bevel" });
}
