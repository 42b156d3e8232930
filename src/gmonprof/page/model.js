// Trees and totals. Times are in nanoseconds, or in executed instructions.

/** `group` is set for unnamed code that has no match in the other build.
 * @typedef {{name: string, module: string, calls: number, recursive?: number, scopes?: string[], group?: string}} Fn */
/** @typedef {{samples: number, doubt: number, callerVariance: number, unknownCallers: number, summary: string[],
 *             functions: [string, string, number, number, string[], string?][],
 *             timings: {function: number, percentiles: number[]}[], nodes: number[], threads: string[],
 *             spread: number, isExact: boolean, countsInstructions: boolean}} Data */
/** @typedef {{fn: Fn, self: number, total: number}} Total */

const NODE_FIELDS = 3;
const MOST_UNKNOWN_CALLERS = 0.05;
const STANDARD_ERRORS_OF_A_CHANGE = 3;

class Frame {
  /** @param {Fn} fn @param {Frame | null} parent */
  constructor(fn, parent) {
    this.fn = fn;
    this.parent = parent;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.total = 0;
    this.self = 0;
    /** @type {Map<Fn, Frame> | null} */
    this.byFunction = null;
    /** @type {Frame[] | null} */
    this.sorted = null;
    /** Upside down, a frame is grown when first shown, from these pairs of a frame and a weight.
     * @type {[Frame, number][] | null} */
    this.climbers = null;
  }

  /** @param {Fn} fn @returns {Frame} */
  child(fn) {
    this.byFunction ??= new Map();
    let child = this.byFunction.get(fn);
    if (!child) this.byFunction.set(fn, (child = new Frame(fn, this)));
    return child;
  }

  /** Heaviest first. @returns {Frame[]} */
  get children() {
    for (const [frame, weight] of this.climbers ?? []) {
      if (!frame.parent) continue;
      const child = this.child(frame.fn);
      child.total += weight;
      (child.climbers ??= []).push([frame.parent, weight]);
    }
    this.climbers = null;
    return (this.sorted ??= [...(this.byFunction?.values() ?? [])].sort((a, b) => b.total - a.total));
  }
}

class Profile {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    /** @type {Fn[]} */
    this.functions = data.functions.map(([name, module, calls, recursive, scopes, group]) => {
      return { name, module, calls, recursive, scopes, group };
    });
    this.root = this.select(-1);
    this.whole = this.root.total;
  }

  /** Builds the tree of one thread, or of all for -1. @param {number} thread @returns {Frame} */
  select(thread) {
    const nodes = this.data.nodes;
    const root = new Frame({ name: "all", module: "", calls: 0 }, null);
    /** @type {(Frame | null)[]} */
    const reached = [];
    /** Parents come first. @type {Frame[]} */
    this.frames = [];
    for (let at = 0; at < nodes.length; at += NODE_FIELDS) {
      const up = nodes[at];
      const parent = up >= 0 ? reached[up] : thread < 0 || thread === -1 - up ? root : null;
      const fn = this.functions[nodes[at + 1]];
      if (parent && !parent.byFunction?.has(fn)) this.frames.push(parent.child(fn));
      const frame = parent && parent.child(fn);
      if (frame) frame.self += nodes[at + 2];
      reached.push(frame);
    }
    for (let i = this.frames.length - 1; i >= 0; i--) {
      const frame = this.frames[i];
      frame.total += frame.self;
      /** @type {Frame} */ (frame.parent).total += frame.total;
    }
    return (this.root = root);
  }

  /** @returns {Frame} */
  inverted() {
    const root = new Frame(this.root.fn, null);
    root.total = this.root.total;
    root.climbers = (this.frames ?? []).filter((frame) => frame.self).map((frame) => [frame, frame.self]);
    return root;
  }

  /** A recursive stack counts once. @returns {Total[]} */
  totals() {
    /** @type {Map<Fn, Total & {open: number}>} */
    const totals = new Map();
    /** @type {[Frame, boolean][]} */
    const pending = this.root.children.map((frame) => [frame, false]);
    for (let next; (next = pending.pop()); ) {
      const [frame, isLeaving] = next;
      let row = totals.get(frame.fn);
      if (!row) totals.set(frame.fn, (row = { fn: frame.fn, self: 0, total: 0, open: 0 }));
      row.open += isLeaving ? -1 : 1;
      if (isLeaving) continue;
      row.self += frame.self;
      if (row.open === 1) row.total += frame.total;
      pending.push([frame, true]);
      for (const child of frame.byFunction?.values() ?? []) pending.push([child, false]);
    }
    return [...totals.values()];
  }

  /** The time of the stacks that hold any of the functions. @param {Set<Fn>} functions */
  timeIn(functions) {
    const pending = [this.root];
    let time = 0;
    for (let frame; (frame = pending.pop()); ) {
      if (functions.has(frame.fn)) time += frame.total;
      else for (const child of frame.byFunction?.values() ?? []) pending.push(child);
    }
    return time;
  }

  /** The standard error of a time, as in the terminal reports. @param {number} time */
  error(time) {
    if (this.data.isExact) return 0;
    const samples = this.data.samples;
    const share = ((time / (this.whole || 1)) * samples + 2) / (samples + 4);
    return this.whole * Math.hypot(Math.sqrt((share * (1 - share)) / (samples + 4)), this.data.doubt);
  }

  /** The 95% margin of a time that depends on stacks, but for `self` of it. Null if it is only a lower bound.
   * @param {number} time @param {number} self */
  margin(time, self) {
    const { callerVariance, unknownCallers } = this.data;
    if (unknownCallers > MOST_UNKNOWN_CALLERS) return null;
    const share = ((time - self) / (this.whole || 1) + 2 * callerVariance) / (1 + 4 * callerVariance);
    const ofStacks = time > self ? this.whole * Math.sqrt(share * (1 - share) * callerVariance) : 0;
    return 1.96 * Math.hypot(this.error(time), ofStacks) + Math.min(this.whole * unknownCallers, this.whole - time);
  }
}

/** @param {Profile} base @param {number} before @param {Profile} profile @param {number} after */
function noiseBetween(base, before, profile, after) {
  const ofSampling = STANDARD_ERRORS_OF_A_CHANGE * Math.hypot(base.error(before), profile.error(after));
  // Each frame is taken to vary between runs as much as the whole does.
  return Math.hypot(ofSampling, base.data.spread * before);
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
