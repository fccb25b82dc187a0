// Keeps the document equal to the regions that Python declares. Text only ever becomes text nodes.

/** @typedef {Record<string, string | number | boolean>} Attributes */
/** @typedef {[tag: string, attributes: Attributes, ...children: any[]]} Tree */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Field */

const FIELD_STATE = new Set(["value", "checked"]); // the user changes these too, so `showValues` sets them

export class Regions {
  /** @type {Map<string, Tree>} */ #trees = new Map();
  /** @type {Map<string, HTMLElement>} */ #slots = new Map();
  /** @type {WeakMap<Node, {key: string, attributes: Attributes}>} */ #declared = new WeakMap();
  /** @type {HTMLElement[]} */ #made = [];
  #root;

  /** @param {HTMLElement} root It holds the region "page". */
  constructor(root) {
    this.#root = root;
    this.#slots.set("page", root);
  }

  /**
   * Returns the elements that are new.
   * @param {Record<string, Tree>} changed
   */
  update(changed) {
    this.#made = [];
    for (const [name, tree] of Object.entries(changed)) this.#trees.set(name, tree);
    for (const [name, tree] of Object.entries(changed)) {
      const slot = this.#slots.get(name);
      if (slot) this.#fill(slot, [tree]);
    }
    return this.#made;
  }

  /** @param {(field: Field) => boolean} isInUse Such a field keeps what the user has given it. */
  showValues(isInUse) {
    for (const field of /** @type {NodeListOf<Field>} */ (this.#root.querySelectorAll("input, select, textarea"))) {
      const { value, checked } = this.#declared.get(field)?.attributes ?? {};
      if (isInUse(field)) continue;
      if (field.type === "checkbox") /** @type {HTMLInputElement} */ (field).checked = Boolean(checked);
      else if (field.value !== String(value ?? "")) field.value = String(value ?? "");
    }
  }

  /**
   * A child stays for as long as one with its key is declared, and so keeps the focus and its scrolling.
   * @param {HTMLElement} parent
   * @param {(Tree | string)[]} children
   */
  #fill(parent, children) {
    const old = new Map([...parent.childNodes].map((node) => [this.#declared.get(node)?.key, node]));
    const keys = keysOf(children);
    const wanted = new Set(keys);
    for (const [key, node] of old) if (key === undefined || !wanted.has(key)) node.remove();
    let next = parent.firstChild;
    children.forEach((child, index) => {
      const node = this.#shown(old.get(keys[index]), child, keys[index]);
      if (node === next) next = next.nextSibling;
      else parent.insertBefore(node, next);
    });
  }

  /**
   * @param {ChildNode | undefined} node
   * @param {Tree | string} child
   * @param {string} key
   */
  #shown(node, child, key) {
    if (typeof child === "string") {
      node ??= document.createTextNode("");
      if (node.nodeValue !== child) node.nodeValue = child;
      this.#declared.set(node, { key, attributes: {} });
      return node;
    }
    const [tag, attributes, ...children] = child;
    const element = /** @type {HTMLElement} */ (node ?? document.createElement(tag));
    setAttributes(element, this.#declared.get(element)?.attributes ?? {}, attributes);
    this.#declared.set(element, { key, attributes });
    if (!node) this.#made.push(element);
    const region = element.dataset.region;
    if (region === undefined) this.#fill(element, children);
    else if (!node) this.#openSlot(region, element);
    return element;
  }

  /**
   * @param {string} region
   * @param {HTMLElement} slot
   */
  #openSlot(region, slot) {
    const tree = this.#trees.get(region);
    this.#slots.set(region, slot);
    if (tree) this.#fill(slot, [tree]);
  }
}

/**
 * Children that are alike are told apart by their order.
 * @param {(Tree | string)[]} children
 */
function keysOf(children) {
  const counts = new Map();
  return children.map((child) => {
    const [tag, attributes] = typeof child === "string" ? ["text", /** @type {Attributes} */ ({})] : child;
    const kind = `${tag} ${attributes.id ?? attributes["data-region"] ?? attributes["data-key"] ?? ""}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return `${kind} ${counts.get(kind)}`;
  });
}

/**
 * @param {HTMLElement} element
 * @param {Attributes} before
 * @param {Attributes} now
 */
function setAttributes(element, before, now) {
  const isField = element.matches("input, select, textarea");
  if (element.matches("input") && !element.hasAttribute("autocomplete")) {
    element.setAttribute("autocomplete", "off");
    element.setAttribute("autocapitalize", "off");
    element.spellcheck = false;
  }
  for (const name in before) if (!(name in now)) element.removeAttribute(name);
  for (const [name, value] of Object.entries(now)) {
    if (value === before[name] || (isField && FIELD_STATE.has(name))) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
}
