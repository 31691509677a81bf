// Panning and zooming, by pointer, wheel and pinch.

const MARGIN = 24, TOOLS = 64, LEAST = 0.2, MOST = 2, LEAST_READABLE = 0.72;

export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Until the person moves the view, it follows the cards. */
  isOwn = false;
  #pointers = new Map();

  constructor(frame, onMove) {
    Object.assign(this, { frame, onMove });
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#pointers.set(event.pointerId, event));
    addEventListener("pointermove", (event) => this.#drag(event));
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => this.#pointers.delete(event.pointerId));
    // Focus must not scroll the frame, since the transform alone places the world.
    frame.addEventListener("scroll", () => frame.scrollTo(0, 0));
  }

  /** The part of the world in sight, and a margin round it. */
  sight(margin = 0) {
    const { x, y, scale, size } = this;
    return { x: (-x - margin) / scale, y: (-y - margin) / scale, width: (size.width + 2 * margin) / scale, height: (size.height + 2 * margin) / scale };
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.isOwn = true;
    this.onMove();
  }

  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const change = Math.min(MOST, Math.max(LEAST, this.scale * factor)) / this.scale;
    this.scale *= change;
    this.pan((x - this.x) * (1 - change), (y - this.y) * (1 - change));
  }

  /** All of `bounds` where that can be read. Otherwise its top, from `start`. */
  fit(bounds, start = bounds.x, least = LEAST_READABLE) {
    const across = (this.size.width - 2 * MARGIN) / bounds.width, down = (this.size.height - MARGIN - TOOLS) / bounds.height;
    this.scale = Math.min(1.15, Math.max(least, down < least ? Math.min(across, 1) : Math.min(across, down)));
    this.x = across < this.scale ? MARGIN / 2 - start * this.scale : (this.size.width - bounds.width * this.scale) / 2 - bounds.x * this.scale;
    this.y = MARGIN - bounds.y * this.scale;
    this.onMove();
  }

  /** Moves only if the box is not in sight. `covered` is how much of the frame's foot something hides. */
  reveal(box, covered = TOOLS) {
    const sight = this.sight();
    const shift = (start, length, from, room) => (start >= from && start + length <= from + room ? 0 : from + Math.max(8, (room - length) / 2) - start);
    const dx = shift(box.x, box.width, sight.x, sight.width), dy = shift(box.y, box.height, sight.y, sight.height - covered / this.scale);
    if (dx || dy) this.pan(dx * this.scale, dy * this.scale);
  }

  #zoomAt(factor, { clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    this.zoom(factor, clientX - left, clientY - top);
  }

  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode ? 16 : 1;
    if (event.ctrlKey || event.metaKey) this.#zoomAt(Math.exp(-Math.max(-25, Math.min(25, event.deltaY * unit)) / 100), event);
    else this.pan(-event.deltaX * unit, -event.deltaY * unit);
  }

  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    const apart = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY) || 1;
    if (other) this.#zoomAt(apart(event) / apart(last), other);
    else if (event.clientX !== last.clientX || event.clientY !== last.clientY) this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }
}
