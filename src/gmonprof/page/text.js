// Figures and names as text, and elements that hold them. Users' text is only ever set as textContent.

const WIDE_NAME = 100;
const NARROW_NAME = 44;
const NARROW_SCREEN = 800;

/** @param {string} id @returns {any} */
const element = (id) => document.getElementById(id);

/** @param {string} tag @param {string} className @param {...(string | Node)} content */
function make(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...content);
  return made;
}

/** @param {number} time */
function duration(time) {
  const size = Math.abs(time);
  if (size >= 1e9) return `${(time / 1e9).toFixed(2)} s`;
  if (size >= 1e6) return `${(time / 1e6).toFixed(1)} ms`;
  if (size >= 1e3) return `${(time / 1e3).toFixed(1)} µs`;
  return size ? `${time.toFixed(0)} ns` : "0";
}

/** @param {number} count */
function magnitude(count) {
  if (count >= 1e9) return `${(count / 1e9).toFixed(2)} G`;
  return count >= 1e6 ? `${(count / 1e6).toFixed(1)} M` : count.toLocaleString("en");
}

/** @param {number} part @param {number} whole */
function percent(part, whole) {
  return ((100 * part) / (whole || 1)).toFixed(1);
}

/** @param {number} part @param {number} whole */
const signedPercent = (part, whole) => `${part > 0 ? "+" : ""}${percent(part, whole)}%`;

/** @param {number} microseconds */
const instant = (microseconds) => `${(microseconds / 1e6).toFixed(3)} s`;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text @param {number} room */
const cutTo = (text, room) => (text.length > room ? `${text.slice(0, Math.max(room - 1, 0))}…` : text);

/** The longest form that fits. @param {Fn} fn @param {number} room */
function labelOf(fn, room) {
  const forms = fn.labels[0]?.startsWith(`${fn.name} #`) ? fn.labels : [fn.name, ...fn.labels];
  return forms.find((form) => form.length <= room) ?? cutTo(forms[forms.length - 1].replace(/^\.\./, ""), room);
}

/** Shows text beside the pointer, or with none takes it away. @param {MouseEvent} event @param {...string} lines */
function showTip(event, ...lines) {
  const tip = element("tip");
  const gap = 14;
  tip.hidden = !lines.length;
  tip.replaceChildren(...lines.map((line, index) => make("div", index ? "faint" : "name", line)));
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(event.clientX + gap, innerWidth - tip.offsetWidth - gap))}px`;
  const fitsBelow = event.clientY + gap + tip.offsetHeight < innerHeight;
  tip.style.top = `${Math.max(0, fitsBelow ? event.clientY + gap : event.clientY - gap - tip.offsetHeight)}px`;
}

/** Sizes a canvas for the screen's density. @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
function penFor(canvas, width, height) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px ui-monospace, monospace";
  pen.textBaseline = "middle";
  return pen;
}
