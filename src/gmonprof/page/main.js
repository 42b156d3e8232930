// Ties the controls to the views. A control only changes the state, and everything is drawn from that.

const data = JSON.parse(element("data").textContent);
const wholeRun = new Profile(data.profile, EVERYTHING);
const moduleColours = new ModuleColours(wholeRun);
const VIEWS = ["flame", "table", ...(data.profile.timings.length ? ["timings"] : []), ...(data.base ? ["diff"] : [])];
const SMALLEST_STEP = 1e-4;
const HINTS = {
  flame: "Click or Enter zooms; Escape zooms out; arrow keys move; / searches; i inverts; o shows your own code.",
  table: "± is the 95% sampling error. A heading sorts, and a row shows its function in the graph.",
  timings: "Counted and timed, not sampled. Times are elapsed ones, over all threads and the whole run.",
  diff: "Changes are percentages of the old total, and * marks those beyond the noise.",
};

let state = DEFAULTS;
/** What follows from the state. */
const shown = {
  key: "",
  profile: wholeRun,
  root: wholeRun.root,
  /** @type {Comparison | null} */
  comparison: null,
  /** @type {Set<Fn> | null} */
  found: null,
  /** The frames that can be stepped through. @type {Frame[]} */
  places: [],
};

/** An address may have been typed, or be of another page. @param {State} wanted @returns {State} */
function possible(wanted) {
  const view = VIEWS.includes(wanted.view) ? wanted.view : data.base ? "diff" : "flame";
  const next = { ...wanted, view, old: wanted.old && view === "diff" };
  if (data.profile.threads.length < 2 || !data.profile.threads[next.thread] || view === "diff") next.thread = -1;
  if (!data.profile.timeline || next.to <= next.from || view === "diff") next.from = next.to = 0;
  if (next.right <= next.left) next.left = next.right = 0;
  if (!(next.old ? data.base : data.profile).functions[next.fn]) next.fn = -1;
  return next;
}

/** @param {Partial<State>} change @param {boolean} replaces the last step of the history */
function go(change, replaces = false) {
  const next = possible({ ...state, ...change });
  writeAddress(next, replaces);
  render(next);
}

function selectPart() {
  const { thread, from, to, own, old, invert, view } = state;
  const key = [thread, from, to, own, old, invert, view === "diff"].join();
  if (key === shown.key) return;
  const part = { thread, from, to, own };
  const isOfPart = (/** @type {Profile} */ known) => known.data === data.profile && JSON.stringify(known.part) === JSON.stringify(part);
  const current = [wholeRun, shown.profile].find(isOfPart) ?? new Profile(data.profile, part);
  const base = view === "diff" ? new Profile(data.base, part) : null;
  const rootOf = (/** @type {Profile} */ profile) => (invert ? profile.inverted() : profile.root);
  shown.key = key;
  shown.profile = base && old ? base : current;
  shown.root = rootOf(shown.profile);
  shown.comparison = base && new Comparison(base, current, data.comparison);
  if (base) shown.comparison?.pair(shown.root, rootOf(old ? current : base));
}

/** As far as that path goes in what is shown. */
function zoomedFrame() {
  let frame = shown.root;
  for (const id of state.zoom.split(".").filter(Boolean).map(Number)) {
    const child = frame.children.find(({ fn }) => fn.id === id);
    if (!child && !(state.own && shown.profile.data.functions[id]?.isSystem)) break;
    frame = child ?? frame;
  }
  return frame;
}

/** The old time and the new. @param {Frame} frame */
function timesOf(frame) {
  const other = shown.comparison?.otherTime(frame) ?? NaN;
  return state.old ? [frame.total, other] : [other, frame.total];
}

/** @type {Painter} */
const painter = {
  fill(frame) {
    if (shown.found) return shown.found.has(frame.fn) ? matched() : neutral();
    if (!shown.comparison) return moduleColours.of(frame.fn, (frame.fn.id + 1) % 6);
    const [before, after] = timesOf(frame);
    const isReal = Math.abs(after - before) > shown.comparison.noise([before, after]);
    return isReal ? changed((after - before) / Math.max(before, after)) : neutral();
  },
  isSelected: (frame) => frame.fn.id === state.fn && state.fn >= 0,
  figures(frame) {
    const { profile } = shown;
    const [before, after] = timesOf(frame);
    const times = isNaN(before + after) ? profile.amount(frame.total) : `${profile.amount(before)} → ${profile.amount(after)}`;
    return `${times} (${profile.share(frame.total)})`;
  },
  choose: (frame) => go({ zoom: frame.path.join("."), fn: frame.fn.id }),
};

/** Zooms to where it has most time, so that its callers are above it. @param {Fn} fn */
function chooseFunction(fn) {
  const view = state.view === "diff" ? "diff" : "flame";
  go({ view, invert: false, fn: fn.id, zoom: "", old: view === "diff" && data.base.functions[fn.id] === fn });
  go({ zoom: shown.root.find(new Set([fn]), 0)[0]?.path.join(".") ?? "" }, true);
  focusView();
}

const flame = new FlameGraph(element("flame"), wholeRun.root, painter);
const table = new SortableTable(element("table"), element("more"), (sort) => go({ sort }), (row) => chooseFunction(row.fn));
const timeline = data.profile.timeline?.events.length ? new Timeline(element("timeline"), wholeRun, go) : null;

/** @param {Frame} zoomed */
function showSearch(zoomed) {
  const text = state.search.trim();
  const result = text ? search(text, [...data.profile.functions, ...(data.base?.functions ?? [])]) : null;
  const wanted = result?.found ?? new Set(state.fn < 0 ? [] : [shown.profile.data.functions[state.fn]]);
  const time = result ? shown.profile.root.find(wanted, 0).reduce((sum, frame) => sum + frame.total, 0) : 0;
  shown.found = time ? wanted : null;
  shown.places = wanted.size && !element("flame-view").hidden ? shown.root.find(wanted, SMALLEST_STEP * shown.root.total) : [];
  if (!result && shown.places.length < 2) shown.places = [];
  const step = shown.places.indexOf(zoomed) + 1;
  const parts = [
    result?.isPlain ? "Not a usable regular expression, so taken as plain text" : "",
    !result ? "" : time ? `${percent(time, shown.profile.root.total)}% matched` : "No function shown here matches",
    shown.places.length ? `${step ? `${step} of ` : ""}${counted(shown.places.length, "place")}` : "",
  ];
  element("matches").textContent = parts.filter(Boolean).join("; ");
  element("steps").hidden = !shown.places.length;
  return result?.found;
}

/** @param {number} direction */
function step(direction) {
  const { places } = shown;
  const at = places.indexOf(flame.zoomed);
  const next = places[at < 0 && direction < 0 ? places.length - 1 : (at + direction + places.length) % places.length];
  if (next) go({ zoom: next.path.join("."), fn: next.fn.id }, at >= 0);
}

function showHeading() {
  const { profile, comparison } = shown;
  const where = [data.profile.threads[state.thread]?.label, state.to && `${instant(state.from)} to ${instant(state.to)}`];
  const part = where.filter(Boolean).join(", ");
  const size = `${profile.amount(profile.root.total)} in ${counted(profile.precision.samples, "sample")}`;
  const [, whole, ...notes] = data.profile.summary;
  const ofPart = `${part}: ${size}, ${percent(profile.root.total, profile.whole)}% of the run`;
  element("heading").textContent = comparison?.heading ?? (part ? ofPart : whole);
  const lines = comparison
    ? [`Old: ${data.base.summary.slice(1).join("; ")}`, `New: ${[whole, ...notes].join("; ")}`]
    : [...(part ? [`The whole run: ${whole}`] : []), ...notes];
  element("notes").replaceChildren(...lines.map((text) => make("div", "", text)));
}

function showControls() {
  const { view } = state;
  for (const name of VIEWS) element(`show-${name}`).setAttribute("aria-pressed", String(name === view));
  if (element("search").value !== state.search) element("search").value = state.search;
  element("thread").value = String(state.thread);
  for (const name of /** @type {const} */ (["own", "invert", "old"])) element(name).checked = state[name];
  const hasGraph = view === "flame" || view === "diff";
  const hasParts = view === "flame" || view === "table";
  element("flame-view").hidden = element("invert-label").hidden = !hasGraph;
  element("table-view").hidden = view === "flame";
  element("thread").hidden = !hasParts || data.profile.threads.length < 2;
  element("time-view").hidden = !hasParts || !timeline;
  element("own-label").hidden = view === "timings";
  element("old-label").hidden = view !== "diff";
  element("panel").hidden = view !== "flame" || state.fn < 0;
  element("panel").parentElement.classList.toggle("is-shared", view === "diff" || state.fn >= 0);
  element("reset").hidden = !hasGraph || !state.zoom;
  element("closer").hidden = !state.to || (state.from === state.left && state.to === state.right);
  element("whole-run").hidden = !state.to && !state.right;
  const spikes = data.profile.timeline?.spikes ?? [];
  element("spike").value = String(spikes.findIndex((/** @type {Part} */ { from, to }) => from === state.from && to === state.to));
  element("hint").textContent = HINTS[/** @type {keyof HINTS} */ (view)];
}

function showColours() {
  if (shown.found) showLegend([[matched(), "matches the search"], [neutral(), "does not"]]);
  else if (shown.comparison) showLegend([[changed(0.7), "slower"], [changed(-0.7), "faster"], [neutral(), "within the noise"]]);
  else showLegend(moduleColours.legend(shown.profile));
  timeline?.show(state);
}

/** @param {State} next */
function render(next) {
  const isNewView = next.view !== state.view;
  state = next;
  selectPart();
  showControls();
  showHeading();
  const zoomed = zoomedFrame();
  const found = showSearch(zoomed);
  if (isNewView) for (const box of [element("scroller"), element("table-view"), document.documentElement]) box.scrollTop = 0;
  if (!element("panel").hidden) showPanel(shown.profile, data.profile.functions[state.fn], chooseFunction);
  showColours();
  flame.show(shown.root, zoomed);
  element("empty").hidden = shown.root.total > 0 || state.view === "timings";
  if (state.view === "flame") return;
  const usual = () => (state.view === "table" ? functionTable(shown.profile) : timingTable(data.profile));
  const contents = shown.comparison ? changeTable(shown.comparison) : usual();
  table.show({ ...contents, rows: contents.rows.filter((row) => found?.has(row.fn) ?? true) }, state.sort);
}

function focusView() {
  element(element("flame-view").hidden ? "table-view" : "flame").focus({ preventScroll: true });
}

/** Each press takes back one thing. */
function takeBack() {
  if (document.activeElement === element("search") || (state.search && !state.zoom)) go({ search: "" });
  else if (state.zoom || state.fn >= 0) go({ zoom: "", fn: -1 });
  else if (state.to) go({ from: 0, to: 0 });
  focusView();
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const isTyping = event.target === element("search") || event.target instanceof HTMLSelectElement;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") takeBack();
  else if (event.key === "Enter" && event.target === element("search")) step(event.shiftKey ? -1 : 1);
  else if (isTyping) return;
  else if (event.key === "/") element("search").select();
  else if (event.key === "i") go({ invert: !state.invert, zoom: "" });
  else if (event.key === "o") go({ own: !state.own });
  else if (event.key.toLowerCase() === "n") step(event.shiftKey ? -1 : 1);
  else return;
  if (event.key === "/") element("search").focus();
  event.preventDefault();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  showColours();
  flame.draw();
}

function fillControls() {
  const { threads, functions, summary, timeline: time } = /** @type {Data} */ (data.profile);
  document.title = element("title").textContent = element("title").title = summary[0];
  element("summary").open = innerWidth > NARROW_SCREEN && innerHeight > 600;
  element("thread").add(new Option("All threads", "-1"));
  threads.forEach(({ label }, index) => element("thread").add(new Option(label, String(index))));
  element("spike").add(new Option(counted(time?.spikes.length ?? 0, "spike"), "-1"));
  time?.spikes.forEach(({ from, to, function: id }, index) => {
    element("spike").add(new Option(`${duration(1000 * (to - from))} in ${labelOf(functions[id], NARROW_NAME)}`, String(index)));
  });
  element("spike").hidden = element("spike-key").hidden = !time?.spikes.length;
  element("block-key").hidden = !time?.passes.length;
  element("waiting-key").hidden = !time?.events.some((flags, at) => at % EVENT_FIELDS === 5 && flags & IS_WAITING);
}

/** @param {string} id @param {() => void} action of a button that may then be gone */
function onClick(id, action) {
  element(id).addEventListener("click", () => {
    action();
    if (!element(id).offsetParent) focusView();
  });
}

fillControls();
for (const view of VIEWS) {
  element(`show-${view}`).hidden = false;
  onClick(`show-${view}`, () => go({ view, sort: 1, ...(state.old ? { zoom: "", fn: -1 } : {}) }));
}
onClick("reset", () => go({ zoom: "", fn: -1 }));
onClick("close", () => go({ fn: -1 }));
onClick("next", () => step(1));
onClick("previous", () => step(-1));
onClick("closer", () => go({ left: state.from, right: state.to }));
onClick("whole-run", () => go({ from: 0, to: 0, left: 0, right: 0 }));
onClick("theme", () => setTheme(document.documentElement.dataset.theme !== "dark"));
element("search").addEventListener("input", () => go({ search: element("search").value }, Boolean(state.search)));
element("thread").addEventListener("change", () => go({ thread: Number(element("thread").value) }));
element("own").addEventListener("change", () => go({ own: element("own").checked }));
element("invert").addEventListener("change", () => go({ invert: element("invert").checked, zoom: "" }));
element("old").addEventListener("change", () => go({ old: element("old").checked, zoom: "", fn: -1 }));
element("spike").addEventListener("change", () => {
  const { thread, from, to } = data.profile.timeline.spikes[element("spike").value] ?? EVERYTHING;
  go({ thread, from, to, zoom: "" });
});
document.addEventListener("keydown", onShortcut);
addEventListener("hashchange", () => render(possible(readAddress())));
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
document.documentElement.dataset.theme = prefersDark.matches ? "dark" : "light";
render(possible(readAddress()));
