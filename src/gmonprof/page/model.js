// Trees and totals. Weights are in nanoseconds, or in executed instructions; times on the timeline are in microseconds.

/** `labels` are ever shorter names. `group` is set for unnamed code that has no match in the other build, and `noise` is
 * that of its change in self time.
 * @typedef {{id: number, name: string, module: string, labels: string[], isSystem?: boolean, calls?: number,
 *            recursive?: number, group?: string, noise?: number}} Fn */
/** `events` has six numbers for each: its node, end, length, weight, samples and flags.
 * `passes` has four: its thread, block, end and length.
 * @typedef {{from: number, to: number, events: number[], passes: number[],
 *            spikes: {thread: number, function: number, from: number, to: number}[]}} TimelineData */
/** `nodes` has four numbers for each: its parent, site, weight and samples. An outermost one's parent is minus one, less
 * its thread. A site has three for each function there, inlined ones last: the function, file and line.
 * @typedef {{samples: number, doubt: number, callerVariance: number, unknownCallers: number, summary: string[],
 *            functions: Fn[], timings: {function: number, percentiles: number[]}[], nodes: number[], sites: number[][],
 *            files: {heading: string?, lines: Record<number, string>}[], threads: {label: string, doubtful: number}[],
 *            timeline?: TimelineData, isExact: boolean, countsInstructions: boolean}} Data */
/** A `thread` of -1 is all, and a `to` of 0 the whole run.
 * @typedef {{thread: number, from: number, to: number, own: boolean}} Part */
/** @typedef {{fn: Fn, self: number, total: number}} Total */

const NODE_FIELDS = 4;
const SITE_FIELDS = 3;
const EVENT_FIELDS = 6;
const IS_WAITING = 1;
const IS_INSTANT = 2;
const MOST_UNKNOWN_CALLERS = 0.05;
const ERRORS_IN_A_MARGIN = 1.96;
/** @type {Part} */
const EVERYTHING = { thread: -1, from: 0, to: 0, own: false };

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

  /** Its functions' numbers, from the outermost in. @returns {number[]} */
  get path() {
    const path = [];
    for (let /** @type {Frame} */ frame = this; frame.parent; frame = frame.parent) path.push(frame.fn.id);
    return path.reverse();
  }

  /** The outermost frames of those functions that have at least that time, the heaviest first.
   * @param {Set<Fn>} functions @param {number} least */
  find(functions, least) {
    const found = [];
    /** @type {Frame[]} */
    const pending = [this];
    for (let frame; (frame = pending.pop()); ) {
      if (frame.total < least) continue;
      if (functions.has(frame.fn)) found.push(frame);
      else for (const child of frame.children) pending.push(child);
    }
    return found.sort((a, b) => b.total - a.total);
  }

  /** Visits each frame below it, before and after its callees. @param {(frame: Frame, isLeaving: boolean) => void} visit */
  walk(visit) {
    /** @type {[Frame, boolean][]} */
    const pending = this.children.map((frame) => [frame, false]);
    for (let next; (next = pending.pop()); ) {
      const [frame, isLeaving] = next;
      visit(frame, isLeaving);
      if (isLeaving) continue;
      pending.push([frame, true]);
      for (const child of frame.byFunction?.values() ?? []) pending.push([child, false]);
    }
  }
}

/** Adds up frames so that a recursive stack counts once. */
class Tally extends Map {
  /** @param {Fn} fn @param {Frame} frame @param {boolean} isLeaving */
  add(fn, frame, isLeaving) {
    let row = this.get(fn);
    if (!row) this.set(fn, (row = { fn, self: 0, total: 0, open: 0 }));
    row.open += isLeaving ? -1 : 1;
    row.self += isLeaving ? 0 : frame.self;
    row.total += !isLeaving && row.open === 1 ? frame.total : 0;
  }
}

/** How many samples of equal weight would be as precise. */
class Precision {
  weight = 0;
  squares = 0;
  samples = 0;

  /** @param {number} weight @param {number} samples */
  add(weight, samples) {
    this.weight += samples ? weight : 0;
    this.squares += samples ? (weight * weight) / samples : 0;
    this.samples += samples;
  }

  get effective() {
    return this.squares ? (this.weight * this.weight) / this.squares : 0;
  }
}

/** One part of a profile. */
class Profile {
  /** @param {Data} data @param {Part} part */
  constructor(data, part) {
    const { nodes, functions } = data;
    this.data = data;
    this.part = part;
    functions.forEach((fn, id) => (fn.id = id));
    this.threadOf = new Int32Array(nodes.length / NODE_FIELDS);
    this.threadWeights = data.threads.map(() => 0);
    this.ofRun = new Precision();
    for (let node = 0, at = 0; at < nodes.length; node++, at += NODE_FIELDS) {
      this.threadOf[node] = nodes[at] < 0 ? -1 - nodes[at] : this.threadOf[nodes[at]];
      this.threadWeights[this.threadOf[node]] += nodes[at + 2];
      this.ofRun.add(nodes[at + 2], nodes[at + 3]);
    }
    this.whole = this.threadWeights.reduce((sum, weight) => sum + weight, 0);
    this.precision = new Precision();
    this.weights = part.to ? this.weighEvents() : this.weighNodes();
    this.root = new Frame({ id: -1, name: "all", module: "", labels: [] }, null);
    /** Parents come first. @type {Frame[]} */
    this.frames = [];
    this.grow();
    this.errors = this.findErrors();
  }

  /** @param {number} node */
  keeps(node) {
    return this.part.thread < 0 || this.threadOf[node] === this.part.thread;
  }

  weighNodes() {
    const nodes = this.data.nodes;
    return Float64Array.from(this.threadOf, (_, node) => {
      if (this.keeps(node)) this.precision.add(nodes[node * NODE_FIELDS + 2], nodes[node * NODE_FIELDS + 3]);
      return this.keeps(node) ? nodes[node * NODE_FIELDS + 2] : 0;
    });
  }

  weighEvents() {
    const { from, to } = this.part;
    const events = this.data.timeline?.events ?? [];
    const weights = new Float64Array(this.threadOf.length);
    for (let at = 0; at < events.length; at += EVENT_FIELDS) {
      const [node, end, length] = [events[at], events[at + 1], events[at + 2]];
      const isInstant = events[at + 5] & IS_INSTANT || !length;
      const share = isInstant ? Number(end > from && end <= to) : (Math.min(end, to) - Math.max(end - length, from)) / length;
      if (share <= 0 || !this.keeps(node)) continue;
      weights[node] += share * events[at + 3];
      this.precision.add(share * events[at + 3], Math.round(share * events[at + 4]));
    }
    return weights;
  }

  /** Each node's weight with its callees'. */
  nodeTotals() {
    const totals = this.weights.slice();
    for (let node = totals.length; node-- > 0; ) {
      const parent = this.data.nodes[node * NODE_FIELDS];
      if (parent >= 0) totals[parent] += totals[node];
    }
    return totals;
  }

  /** @param {Fn} fn */
  hides(fn) {
    return this.part.own && Boolean(fn.isSystem);
  }

  grow() {
    const { nodes, sites, functions } = this.data;
    const hidden = functions.find((fn) => fn.name === "[hidden]" && !fn.module) ?? this.root.fn;
    /** @param {Frame} parent @param {Fn} fn */
    const enter = (parent, fn) => {
      if (!parent.byFunction?.has(fn)) this.frames.push(parent.child(fn));
      return parent.child(fn);
    };
    /** @type {Frame[]} */
    const reached = new Array(this.weights.length);
    this.nodeTotals().forEach((total, node) => {
      if (!total) return;
      const site = sites[nodes[node * NODE_FIELDS + 1]];
      let frame = reached[nodes[node * NODE_FIELDS]] ?? this.root;
      for (let at = 0; at < site.length; at += SITE_FIELDS)
        if (!this.hides(functions[site[at]])) frame = enter(frame, functions[site[at]]);
      reached[node] = frame;
      if (this.weights[node]) (frame === this.root ? enter(frame, hidden) : frame).self += this.weights[node];
    });
    for (let i = this.frames.length - 1; i >= 0; i--) {
      const frame = this.frames[i];
      frame.total += frame.self;
      /** @type {Frame} */ (frame.parent).total += frame.total;
    }
  }

  /** What the margins of this part rest on, as in the terminal's reports. */
  findErrors() {
    const { data, part, threadWeights } = this;
    const share = this.root.total / (this.whole || 1);
    const doubts = data.threads.map((thread, index) => Math.min(thread.doubtful, threadWeights[index]));
    const ofThreads = doubts.reduce((sum, doubt) => sum + doubt, 0) / (this.whole || 1);
    const ofThread = part.thread < 0 ? ofThreads : doubts[part.thread] / (threadWeights[part.thread] || 1);
    const doubt = Math.min(1, Math.max(data.doubt - ofThreads, 0) + ofThread);
    const ofNodes = data.samples * (data.countsInstructions ? share : this.precision.effective / (this.ofRun.effective || 1));
    const samples = part.to ? this.precision.effective : ofNodes;
    const callerVariance = part.to ? 0 : data.callerVariance / (share || 1);
    // A port's self times are exact, until some are given to callers.
    if (!part.own) return { samples, doubt, callerVariance };
    return { samples: samples / (1 + samples * callerVariance), doubt: Math.max(doubt, data.unknownCallers), callerVariance: 0 };
  }

  /** @returns {Frame} */
  inverted() {
    const root = new Frame(this.root.fn, null);
    root.total = this.root.total;
    root.climbers = this.frames.filter((frame) => frame.self).map((frame) => [frame, frame.self]);
    return root;
  }

  /** @returns {Total[]} */
  get totals() {
    if (!this.tally) {
      const tally = (this.tally = new Tally());
      this.root.walk((frame, isLeaving) => tally.add(frame.fn, frame, isLeaving));
    }
    return [...this.tally.values()];
  }

  /** The standard error of a time. @param {number} time */
  error(time) {
    if (this.data.isExact) return 0;
    const { samples, doubt } = this.errors;
    const share = (Math.min(time / (this.root.total || 1), 1) * samples + 2) / (samples + 4);
    return this.root.total * Math.hypot(Math.sqrt((share * (1 - share)) / (samples + 4)), doubt / ERRORS_IN_A_MARGIN);
  }

  /** The 95% margin of a time that depends on stacks, but for `self` of it. Null if it is only a lower bound.
   * @param {number} time @param {number} self */
  margin(time, self) {
    const [whole, { callerVariance }, { unknownCallers }] = [this.root.total, this.errors, this.data];
    if (unknownCallers > MOST_UNKNOWN_CALLERS) return null;
    const share = ((time - self) / (whole || 1) + 2 * callerVariance) / (1 + 4 * callerVariance);
    const ofStacks = time > self ? whole * Math.sqrt(share * (1 - share) * callerVariance) : 0;
    const margin = ERRORS_IN_A_MARGIN * Math.hypot(this.error(time), ofStacks) + Math.min(whole * unknownCallers, whole - time);
    return Math.min(margin, whole);
  }

  /** @param {number} weight */
  amount(weight) {
    return this.data.countsInstructions ? magnitude(Math.round(weight)) : duration(weight);
  }

  /** With its margin. @param {number} time @param {number} self */
  share(time, self = 0) {
    const margin = this.margin(time, self);
    const part = `${percent(time, this.root.total)}%`;
    return margin === null ? `≥${part}` : `${part} ±${percent(margin, this.root.total)}`;
  }
}
