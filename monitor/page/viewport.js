import { html } from "./dom.js";

const step = 1.3;
const panPixels = 80;
const largest = 2.5;
// Below this scale the small print gives way to larger names.
const farScale = 0.66;
// A press that moves further than this is a drag, and not a click.
const dragPixels = 4;

// Viewport pans and zooms a group of the given size within an SVG element.
export class Viewport {
  #x = 0;
  #y = 0;
  #scale = 1;
  #fitted = true;

  constructor(frame, content, size) {
    Object.assign(this, { frame, content, size });
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#drag(event));
    frame.addEventListener("keydown", (event) => this.#key(event));
    new ResizeObserver(() => this.#fitted && this.fit()).observe(frame);
  }

  controls() {
    const button = (id, text, title, onclick) => html("button", { id, type: "button", title, "aria-label": title, onclick }, text);
    return html("div", { class: "zoom" },
      button("zoom-in", "+", "Zoom in (+)", () => this.zoom(step)),
      button("zoom-out", "−", "Zoom out (-)", () => this.zoom(1 / step)),
      button("fit", "Fit", "Fit the whole job (0)", () => this.fit()));
  }

  get #space() {
    return this.frame.getBoundingClientRect();
  }

  get #fitScale() {
    return Math.min(this.#space.width / this.size.width, this.#space.height / this.size.height, 1.2);
  }

  fit() {
    this.#centre({ x: this.size.width / 2, y: this.size.height / 2 }, this.#fitScale);
    this.#fitted = true;
  }

  // reveal brings a box, given by its centre and size, into sight at a scale that can be read.
  reveal(box) {
    const within = (at, half, length) => at - half >= 0 && at + half <= length;
    const scale = this.#scale;
    const seen = within(this.#x + box.x * scale, box.width * scale / 2, this.#space.width) &&
      within(this.#y + box.y * scale, box.height * scale / 2, this.#space.height);
    if (!seen || scale < farScale) this.#centre(box, scale < farScale ? 1 : scale);
  }

  zoom(factor, x = this.#space.width / 2, y = this.#space.height / 2) {
    const scale = Math.min(Math.max(this.#scale * factor, this.#fitScale / 2), largest);
    const grown = scale / this.#scale;
    this.#set(x - (x - this.#x) * grown, y - (y - this.#y) * grown, scale);
  }

  // centre puts a point as near the middle as it can without showing more blank space than it must.
  #centre(point, scale) {
    const offset = (axis, length) => {
      const spare = this.#space[length] - this.size[length] * scale;
      return spare > 0 ? spare / 2 : Math.min(Math.max(this.#space[length] / 2 - point[axis] * scale, spare), 0);
    };
    this.#set(offset("x", "width"), offset("y", "height"), scale);
  }

  #pan(dx, dy) {
    this.#set(this.#x + dx, this.#y + dy, this.#scale);
  }

  #set(x, y, scale) {
    [this.#x, this.#y, this.#scale, this.#fitted] = [x, y, scale, false];
    this.content.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.classList.toggle("far", scale < farScale);
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.zoom(step ** (-pixels / 120), event.clientX - this.#space.left, event.clientY - this.#space.top);
  }

  #drag(down) {
    if (down.button !== 0 || !down.isPrimary) return;
    const done = new AbortController();
    let last = down;
    addEventListener("pointermove", (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (!event.isPrimary || (last === down && Math.hypot(dx, dy) < dragPixels)) return;
      this.frame.setPointerCapture(event.pointerId);
      this.#pan(dx, dy);
      last = event;
    }, done);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => done.abort(), done);
  }

  #key(event) {
    const action = {
      "+": () => this.zoom(step), "=": () => this.zoom(step), "-": () => this.zoom(1 / step), 0: () => this.fit(),
      ArrowLeft: () => this.#pan(panPixels, 0), ArrowRight: () => this.#pan(-panPixels, 0),
      ArrowUp: () => this.#pan(0, panPixels), ArrowDown: () => this.#pan(0, -panPixels),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
