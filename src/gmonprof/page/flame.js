// The flame graph. Only frames that are in view and at least a pixel wide are visited, so the cost
// of drawing does not grow with the profile.

const ROW_HEIGHT = 20;
const NARROWEST_FRAME = 1;
const NARROWEST_LABEL = 24;

/** @typedef {{frame: Frame, x: number, width: number}} Box */
/** @typedef {{fill: (frame: Frame) => string, isSelected: (frame: Frame) => boolean, figures: (frame: Frame) => string,
 *            choose: (frame: Frame) => void}} Painter */

class FlameGraph {
  /** @param {HTMLCanvasElement} canvas @param {Frame} root @param {Painter} painter */
  constructor(canvas, root, painter) {
    this.canvas = canvas;
    this.extent = /** @type {HTMLElement} */ (canvas.parentElement);
    this.scroller = /** @type {HTMLElement} */ (this.extent.parentElement);
    this.painter = painter;
    this.root = this.zoomed = this.current = root;
    /** By depth. @type {Box[][]} */
    this.rows = [];
    canvas.addEventListener("mousemove", (event) => this.point(event));
    canvas.addEventListener("mouseleave", (event) => showTip(event));
    canvas.addEventListener("click", (event) => {
      const frame = this.frameAt(event);
      showTip(event);
      if (frame) painter.choose(frame);
    });
    canvas.addEventListener("keydown", (event) => this.onKey(event));
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.layOut()).observe(this.scroller);
  }

  /** @param {Frame} root @param {Frame} zoomed */
  show(root, zoomed) {
    const hasMoved = zoomed !== this.zoomed;
    this.root = root;
    this.zoomed = zoomed;
    if (hasMoved) this.current = zoomed;
    this.layOut();
    this.describe();
    const y = zoomed.depth * ROW_HEIGHT - this.scroller.scrollTop;
    if (hasMoved && (y < 0 || y > this.scroller.clientHeight - 3 * ROW_HEIGHT))
      this.scroller.scrollTop += y - this.scroller.clientHeight / 2;
  }

  describe() {
    const [name, module] = [labelOf(this.current.fn, WIDE_NAME), this.current.fn.module];
    element("details").textContent = `${this.painter.figures(this.current)}  ${name}${module ? ` in ${module}` : ""}`;
  }

  /** @param {MouseEvent} event */
  point(event) {
    const frame = this.frameAt(event);
    this.moveTo(frame);
    if (frame) showTip(event, frame.fn.name, `${this.painter.figures(frame)}  ${frame.fn.module}`);
    else showTip(event);
  }

  layOut() {
    const width = this.scroller.clientWidth;
    this.rows = [];
    for (let frame = this.zoomed.parent; frame; frame = frame.parent)
      this.rows[frame.depth] = [{ frame, x: 0, width }];
    const scale = width / (this.zoomed.total || 1);
    for (let row = [{ frame: this.zoomed, x: 0, width }]; row.length; ) {
      this.rows[row[0].frame.depth] = row;
      /** @type {Box[]} */
      const next = [];
      for (let { frame, x } of row)
        for (const child of frame.children) {
          if (child.total * scale < NARROWEST_FRAME) break;
          next.push({ frame: child, x, width: child.total * scale });
          x += child.total * scale;
        }
      row = next;
    }
    this.extent.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const { clientWidth: width, scrollTop: top } = this.scroller;
    const height = Math.min(this.scroller.clientHeight, this.rows.length * ROW_HEIGHT);
    const pen = penFor(this.canvas, width, height);
    const ink = getComputedStyle(this.canvas).color;
    const letter = pen.measureText("m").width;
    const first = Math.floor(top / ROW_HEIGHT);
    for (const row of this.rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 1))
      for (const box of row) this.drawBox(pen, box, box.frame.depth * ROW_HEIGHT - top, ink, letter);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Box} box @param {number} y @param {string} ink
   * @param {number} letter */
  drawBox(pen, { frame, x, width }, y, ink, letter) {
    pen.globalAlpha = frame.depth < this.zoomed.depth ? 0.55 : 1;
    pen.fillStyle = this.painter.fill(frame);
    pen.fillRect(x, y, width > 3 ? width - 1 : width, ROW_HEIGHT - 1);
    pen.fillStyle = pen.strokeStyle = ink;
    pen.lineWidth = this.painter.isSelected(frame) ? 2 : 1;
    if (frame === this.current || this.painter.isSelected(frame))
      pen.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), ROW_HEIGHT - 3);
    if (width < NARROWEST_LABEL) return;
    pen.fillText(labelOf(frame.fn, Math.floor((width - 8) / letter)), x + 4, y + ROW_HEIGHT / 2, width - 8);
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX: x, offsetY: y }) {
    const row = this.rows[Math.floor((y + this.scroller.scrollTop) / ROW_HEIGHT)];
    return row?.find((box) => x >= box.x && x < box.x + box.width)?.frame;
  }

  /** @param {Frame | null | undefined} frame */
  moveTo(frame) {
    if (!frame || frame === this.current) return;
    this.current = frame;
    this.describe();
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const row = this.rows[this.current.depth] ?? [];
    const at = row.findIndex((box) => box.frame === this.current);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.moveTo(this.current.parent),
      ArrowDown: () =>
        this.moveTo(this.rows[this.current.depth + 1]?.find((box) => box.frame.parent === this.current)?.frame),
      ArrowLeft: () => this.moveTo(row[at - 1]?.frame),
      ArrowRight: () => this.moveTo(row[at + 1]?.frame),
      Enter: () => this.painter.choose(this.current),
    };
    if (!actions[event.key] || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
    const y = this.current.depth * ROW_HEIGHT;
    const lowest = y + ROW_HEIGHT - this.scroller.clientHeight;
    this.scroller.scrollTop = Math.min(y, Math.max(lowest, this.scroller.scrollTop));
  }
}
