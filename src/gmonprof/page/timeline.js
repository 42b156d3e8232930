// A track for each thread: how busy it was, its spikes, and under it a lane of bars for each block.

const AXIS_HEIGHT = 18;
const TRACK_HEIGHT = 26;
const MOST_TRACKS = 200;
const MOST_LANES = 4;
const PASS_FIELDS = 4;
const SHORTEST_DRAG = 4;
const SPIKE_HEIGHT = 5;

/** `items` are where its events or passes start in the data. A lane has a `block`. The track of all has thread -1.
 * @typedef {{label: string, thread: number, items: number[], block?: Fn, longest?: number}} Track */

class Timeline {
  /** @param {HTMLCanvasElement} canvas @param {Profile} profile @param {(change: Partial<State>) => void} go */
  constructor(canvas, profile, go) {
    this.canvas = canvas;
    this.profile = profile;
    this.data = /** @type {TimelineData} */ (profile.data.timeline);
    this.go = go;
    this.state = DEFAULTS;
    this.tracks = this.findTracks();
    /** @type {[number, number] | null} */
    this.drag = null;
    /** @type {{key: string, levels: Float64Array[][]} | null} */
    this.cache = null;
    canvas.addEventListener("pointerdown", (event) => {
      this.drag = event.button ? null : [event.offsetX, event.offsetX];
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => this.onMove(event));
    canvas.addEventListener("pointerup", (event) => this.onRelease(event));
    canvas.addEventListener("pointercancel", () => ((this.drag = null), this.draw()));
    canvas.addEventListener("pointerleave", (event) => showTip(event));
    new ResizeObserver(() => this.draw()).observe(/** @type {HTMLElement} */ (canvas.parentElement));
  }

  /** @returns {Track[]} */
  findTracks() {
    const { events, passes } = this.data;
    const { threadOf, threadWeights, data } = this.profile;
    /** @type {Track} */
    const all = { label: "all threads", thread: -1, items: [] };
    const threads = data.threads.map(({ label }, thread) => ({ ...all, label, thread, items: [], lanes: new Map() }));
    for (let at = 0; at < events.length; at += EVENT_FIELDS)
      for (const track of [all, threads[threadOf[events[at]]]]) track.items.push(at);
    for (let at = 0; at < passes.length; at += PASS_FIELDS) {
      const [{ thread, lanes }, block] = [threads[passes[at]], data.functions[passes[at + 1]]];
      if (!lanes.has(block)) lanes.set(block, { label: ` ${block.name}`, thread, block, items: [], longest: 1, time: 0 });
      const lane = lanes.get(block);
      lane.items.push(at);
      lane.longest = Math.max(lane.longest, passes[at + 3]);
      lane.time += passes[at + 3];
    }
    threads.sort((a, b) => b.lanes.size - a.lanes.size || threadWeights[b.thread] - threadWeights[a.thread]);
    const withLanes = threads
      .slice(0, MOST_TRACKS)
      .flatMap((track) => [track, ...[...track.lanes.values()].sort((a, b) => b.time - a.time).slice(0, MOST_LANES)]);
    return threads.length > 1 ? [all, ...withLanes] : withLanes;
  }

  get geometry() {
    const width = /** @type {HTMLElement} */ (this.canvas.parentElement).clientWidth;
    const gutter = Math.floor(Math.min(150, width / 4));
    const [left, right] = this.state.right ? [this.state.left, this.state.right] : [this.data.from, this.data.to];
    return { width, gutter, left, right, scale: (width - gutter) / (right - left) };
  }

  /** @param {number} time */
  xOf(time) {
    const { gutter, width, left, scale } = this.shape ?? this.geometry;
    return Math.min(Math.max(gutter + (time - left) * scale, gutter), width);
  }

  /** @param {number} x */
  timeAt(x) {
    const { gutter, left, right, scale } = this.geometry;
    return Math.round(Math.min(Math.max(left + (x - gutter) / scale, left), right));
  }

  /** For each column, the processors' worth of running and of waiting. @param {Track} track */
  findLevels(track) {
    const { width, gutter, left, scale } = this.geometry;
    const levels = [new Float64Array(width - gutter), new Float64Array(width - gutter)];
    const events = this.data.events;
    for (const at of track.block ? [] : track.items) {
      const end = (events[at + 1] - left) * scale;
      const length = Math.max(events[at + 2], 1) * scale;
      const level = (events[at + 3] / 1000 / length) * scale;
      for (let x = Math.max(Math.floor(end - length), 0); x < Math.min(end, width - gutter); x++)
        levels[events[at + 5] & IS_WAITING][x] += level * (Math.min(end, x + 1) - Math.max(end - length, x));
    }
    return levels;
  }

  /** @param {State} state */
  show(state) {
    this.state = state;
    this.draw();
  }

  draw() {
    const { width, gutter, left, right } = (this.shape = this.geometry);
    if (!width) return;
    const pen = penFor(this.canvas, width, AXIS_HEIGHT + this.tracks.length * TRACK_HEIGHT);
    const style = getComputedStyle(this.canvas);
    const paint = (/** @type {string} */ name) => (pen.fillStyle = style.getPropertyValue(`--${name}`));
    const key = [width, left, right].join();
    if (this.cache?.key !== key) this.cache = { key, levels: this.tracks.map((track) => this.findLevels(track)) };
    this.drawAxis(pen, paint);
    this.tracks.forEach((track, index) => {
      const bottom = AXIS_HEIGHT + (index + 1) * TRACK_HEIGHT - 1;
      pen.globalAlpha = this.state.thread < 0 || this.state.thread === track.thread ? 1 : 0.35;
      paint(track.block ? "faint" : "text");
      pen.fillText(cutTo(track.label, Math.floor((gutter - 6) / pen.measureText("m").width)), 0, bottom - TRACK_HEIGHT / 2 + 1);
      paint("line");
      pen.fillRect(gutter, bottom, width, 1);
      if (track.block) this.drawPasses(pen, paint, track, bottom);
      else this.drawLevels(pen, paint, track, this.cache?.levels[index] ?? [], bottom);
    });
    const [from, to] = this.drag ?? (this.state.to ? [this.xOf(this.state.from), this.xOf(this.state.to)] : [0, 0]);
    if (from === to) return;
    paint("accent");
    pen.globalAlpha = 0.18;
    pen.fillRect(from, 0, to - from, this.canvas.height);
    pen.globalAlpha = 1;
    for (const x of [from, to]) pen.fillRect(x - 0.5, 0, 1, this.canvas.height);
  }

  /** @param {CanvasRenderingContext2D} pen @param {(name: string) => void} paint */
  drawAxis(pen, paint) {
    const { left, right, scale, width } = this.geometry;
    const unit = 10 ** Math.max(Math.floor(Math.log10(80 / scale)), 0);
    const step = unit * ([1, 2, 5].find((factor) => factor * unit * scale >= 80) ?? 10);
    for (let time = Math.ceil(left / step) * step; time < right; time += step) {
      const label = `${(time / 1e6).toFixed(Math.max(6 - Math.floor(Math.log10(step)), 0))} s`;
      paint("line");
      pen.fillRect(Math.round(this.xOf(time)), 2, 1, this.canvas.height);
      paint("faint");
      if (this.xOf(time) + 4 + pen.measureText(label).width < width) pen.fillText(label, this.xOf(time) + 4, AXIS_HEIGHT / 2);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {(name: string) => void} paint @param {Track} track
   * @param {Float64Array[]} levels @param {number} bottom */
  drawLevels(pen, paint, track, [running, waiting], bottom) {
    const gutter = this.geometry.gutter;
    // Not the very highest, since one sample can stand for much time.
    const most = track.thread < 0 ? Math.max(running.slice().sort()[Math.floor(0.98 * running.length)], 1) : 1;
    const heightOf = (/** @type {number} */ level) => Math.min(level / most, 1) * (TRACK_HEIGHT - SPIKE_HEIGHT - 2);
    paint("waiting");
    waiting.forEach((level, x) => level && pen.fillRect(gutter + x, bottom, 1, -heightOf(level + running[x])));
    paint("running");
    running.forEach((level, x) => level && pen.fillRect(gutter + x, bottom, 1, -heightOf(level)));
    paint("worse");
    for (const { thread, from, to } of this.data.spikes)
      if ((track.thread < 0 || thread === track.thread) && this.xOf(to) > this.xOf(from))
        pen.fillRect(this.xOf(from), bottom - TRACK_HEIGHT + 2, Math.max(this.xOf(to) - this.xOf(from), 3), SPIKE_HEIGHT - 1);
  }

  /** A longer pass is taller too, so that it shows even where it is less than a pixel wide.
   * @param {CanvasRenderingContext2D} pen @param {(name: string) => void} paint @param {Track} lane @param {number} bottom */
  drawPasses(pen, paint, lane, bottom) {
    const passes = this.data.passes;
    paint("block");
    for (const at of lane.items) {
      const [from, to] = [this.xOf(passes[at + 2] - passes[at + 3]), this.xOf(passes[at + 2])];
      const height = 3 + ((TRACK_HEIGHT - 6) * passes[at + 3]) / (lane.longest ?? 1);
      if (to > from) pen.fillRect(from, bottom, Math.max(to - from - 1, 1), -height);
    }
  }

  /** The spike, or the longest pass, that is under the pointer. @param {Track} track @param {number} x */
  markAt(track, x) {
    const { passes, spikes } = this.data;
    const [early, late] = [this.timeAt(x - 2), this.timeAt(x + 2)];
    const passAt = (/** @type {number} */ at) => {
      return { thread: track.thread, function: passes[at + 1], from: passes[at + 2] - passes[at + 3], to: passes[at + 2] };
    };
    const marks = track.block ? track.items.map(passAt) : spikes.filter(({ thread }) => track.thread < 0 || thread === track.thread);
    return marks.filter(({ from, to }) => to >= early && from <= late).sort((a, b) => b.to - b.from - (a.to - a.from))[0];
  }

  /** @param {PointerEvent} event */
  trackAt(event) {
    return this.tracks[Math.floor((event.offsetY - AXIS_HEIGHT) / TRACK_HEIGHT)];
  }

  /** @param {PointerEvent} event */
  onMove(event) {
    const track = this.trackAt(event);
    if (this.drag) {
      this.drag[1] = Math.max(event.offsetX, this.geometry.gutter);
      this.draw();
      return showTip(event, duration(1000 * Math.abs(this.timeAt(this.drag[1]) - this.timeAt(this.drag[0]))));
    }
    if (!track) return showTip(event);
    if (event.offsetX < this.geometry.gutter) return showTip(event, track.label.trim(), "Click to pick the thread");
    const mark = this.markAt(track, event.offsetX);
    if (!mark) return showTip(event, track.label.trim(), `${instant(this.timeAt(event.offsetX))}; drag to pick a stretch`);
    const what = `${track.block ? "A pass" : "A spike"} of ${duration(1000 * (mark.to - mark.from))} at ${instant(mark.from)}`;
    showTip(event, this.profile.data.functions[mark.function].name, `${what}; click to pick it`);
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    if (!this.drag) return;
    const [first, last] = [Math.min(this.drag[0], event.offsetX), Math.max(this.drag[0], event.offsetX)];
    const track = this.trackAt(event);
    const mark = track && this.markAt(track, event.offsetX);
    this.drag = null;
    showTip(event);
    if (last - first >= SHORTEST_DRAG) this.go({ from: this.timeAt(first), to: this.timeAt(last) });
    else if (track && last < this.geometry.gutter) this.go({ thread: this.state.thread === track.thread ? -1 : track.thread });
    else if (mark) this.go({ from: mark.from, to: mark.to, thread: mark.thread });
    else this.go({ from: 0, to: 0 });
  }
}
