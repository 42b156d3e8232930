// Ties the controls to the views.

/** @param {string} id @returns {any} */
const element = (id) => document.getElementById(id);

const data = JSON.parse(element("data").textContent);
const profile = new Profile(data.profile);
const base = data.base ? new Profile(data.base) : null;
const amount = profile.data.countsInstructions ? magnitude : duration;
const AMOUNT_TITLE = profile.data.countsInstructions ? "instructions" : "time";
const state = {
  view: "flame",
  /** @type {Set<Fn> | null} */
  found: null,
  /** @type {Total[] | null} */
  totals: null,
  /** The frames of the base with the same path. @type {WeakMap<Frame, Frame[] | null>} */
  counterparts: new WeakMap(),
};

const HINTS = {
  flame: "Click or Enter zooms; Escape zooms out; arrow keys move; / searches; i inverts. Colours stand for modules.",
  table: "± is the 95% sampling error. A heading sorts by its column.",
  timings: "Counted and timed, not sampled. Times are elapsed ones, over all threads.",
  diff: "Red grew and blue shrank, by more than sampling error. Changes are percentages of the old total.",
};

/** @param {string} text */
function hashOf(text) {
  let hash = 7;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) >>> 0;
  return hash;
}

/** The same path's time in the base, or NaN if the path has unnamed code that moved. @param {Frame} frame */
function timeInBase(frame) {
  const path = [];
  let matches;
  for (let at = frame; (matches = state.counterparts.get(at)) === undefined; at = /** @type {Frame} */ (at.parent))
    path.push(at);
  for (const step of path.reverse()) {
    const isSame = (/** @type {Frame} */ child) => child.fn.name === step.fn.name;
    matches = matches && !step.fn.group ? matches.flatMap((match) => match.children.filter(isSame)) : null;
    state.counterparts.set(step, matches);
  }
  return matches?.reduce((sum, match) => sum + match.total, 0) ?? NaN;
}

const MODULE_HUES = [28, 205, 140, 48, 178, 5, 90, 235];
const timeOfModule = new Map();
for (const { fn, self } of profile.frames ?? []) timeOfModule.set(fn.module, (timeOfModule.get(fn.module) ?? 0) + self);
const hueOfModule = new Map(
  [...timeOfModule].sort((a, b) => b[1] - a[1]).map(([module], rank) => [module, MODULE_HUES[rank % MODULE_HUES.length]]),
);

/** @param {Frame} frame */
function fill(frame) {
  const isDark = document.documentElement.dataset.theme === "dark";
  /** @param {number} hue @param {number} saturation @param {number} strength */
  const colour = (hue, saturation, strength) =>
    `hsl(${hue} ${saturation}% ${isDark ? 22 + strength : 88 - strength}%)`;
  if (state.found) return state.found.has(frame.fn) ? colour(295, 70, 16) : colour(210, 8, 0);
  if (state.view === "diff" && base) {
    const before = timeInBase(frame);
    const growth = frame.total - before;
    if (isNaN(before) || Math.abs(growth) <= noiseBetween(base, before, profile, frame.total)) return colour(210, 8, 0);
    return colour(growth > 0 ? 4 : 212, 75, 4 + (14 * Math.abs(growth)) / Math.max(frame.total, before));
  }
  if (!frame.fn.module) return colour(210, 8, 2);
  return colour(hueOfModule.get(frame.fn.module) ?? 0, isDark ? 50 : 75, 5 + (hashOf(frame.fn.name) % 10));
}

/** @param {Frame} frame */
function describe(frame) {
  const whole = profile.root.total;
  const margin = profile.margin(frame.total, 0);
  const part = `${percent(frame.total, whole)}%`;
  const share = margin === null ? `≥${part}` : `${part} ±${percent(margin, whole)}`;
  const old = state.view === "diff" ? timeInBase(frame) : NaN;
  const before = isNaN(old) ? "" : `, was ${amount(old)}`;
  const where = frame.fn.module ? ` in ${frame.fn.module}` : "";
  element("details").textContent = `${amount(frame.total)}${before} (${share})  ${frame.fn.name}${where}`;
}

const faint = () => "faint";
/** @type {Column[]} */
const NAME_COLUMNS = [
  { title: "Function", key: (row) => row.name ?? row.fn.name, style: () => "name" },
  { title: "Module", key: (row) => row.fn.module, style: faint },
];

/** @param {string} title @param {"self" | "total"} field @returns {Column[]} */
function timeColumns(title, field) {
  const key = (/** @type {Total} */ row) => row[field];
  const margin = (/** @type {Total} */ row) =>
    field === "self" ? 1.96 * profile.error(row.self) : profile.margin(row.total, row.self);
  const show = (/** @type {number | null} */ time) => (time === null ? "?" : percent(time, profile.root.total));
  return [
    { title, key, text: (row) => `${margin(row) === null ? "≥" : ""}${show(key(row))}%` },
    { title: "±", key, text: (row) => show(margin(row)), style: faint },
    { title: `${title} ${AMOUNT_TITLE}`, key, text: (row) => amount(key(row)) },
  ];
}

/** As gprof has them: recursive ones come after a plus. @param {Fn} fn */
function callsOf({ calls, recursive }) {
  return (recursive ? [calls - recursive, recursive] : [calls]).map((count) => count.toLocaleString("en")).join("+");
}

/** @type {Column[]} */
const FUNCTION_COLUMNS = [...timeColumns("Self", "self"), ...timeColumns("Total", "total"), ...NAME_COLUMNS];
if (profile.functions.some((fn) => fn.calls))
  FUNCTION_COLUMNS.splice(-NAME_COLUMNS.length, 0, {
    title: "Calls",
    key: (row) => row.fn.calls,
    text: (row) => (row.fn.calls ? callsOf(row.fn) : ""),
  });

/** @param {string} title @param {(row: any) => number} key @returns {Column} */
const elapsedColumn = (title, key) => ({
  title,
  key: (row) => key(row) ?? -1,
  text: (row) => (row.kind === "point" || key(row) === undefined ? "" : duration(key(row))),
});

/** @type {Column[]} */
const TIMING_COLUMNS = [
  elapsedColumn("Self", (row) => row.self),
  elapsedColumn("Total", (row) => row.total),
  elapsedColumn("Mean", (row) => (row.calls ? row.total / row.calls : 0)),
  ...(profile.data.timings.some((timing) => timing.percentiles.length) ? ["Median", "95%", "99%"] : []).map(
    (title, index) => elapsedColumn(title, (row) => row.percentiles[index]),
  ),
  elapsedColumn("Longest", (row) => row.longest),
  { title: "Calls", key: (row) => row.calls, text: (row) => row.calls.toLocaleString("en") },
  { title: "Name", key: (row) => row.fn.name, style: () => "name" },
  { title: "Kind", key: (row) => row.kind, style: faint },
  { title: "Where", key: (row) => row.place, style: faint },
];

/** @type {Column[]} */
const DIFF_COLUMNS = [
  {
    title: "Change",
    key: (row) => Math.abs(row.growth),
    text: (row) => `${row.isReal ? "* " : ""}${row.growth > 0 ? "+" : ""}${percent(row.growth, base?.whole ?? 0)}%`,
    style: (row) => (!row.isReal ? "faint" : row.growth > 0 ? "worse" : "better"),
  },
  { title: "Old self", key: (row) => row.times[0], text: (row) => amount(row.times[0]) },
  { title: "New self", key: (row) => row.times[1], text: (row) => amount(row.times[1]) },
  ...NAME_COLUMNS,
];

/** @param {Profile} old */
function changesSince(old) {
  const rows = new Map();
  [old.totals(), state.totals ?? []].forEach((totals, side) => {
    for (const { fn, self } of totals.filter((total) => total.self)) {
      const name = fn.group ?? fn.name;
      const times = rows.get(name)?.times ?? [0, 0];
      times[side] += self;
      const growth = times[1] - times[0];
      const isReal = Math.abs(growth) > noiseBetween(old, times[0], profile, times[1]);
      rows.set(name, { fn, name, times, growth, isReal });
    }
  });
  return [...rows.values()];
}

const flame = new FlameGraph(element("flame"), profile.root, { fill, describe });
const table = new SortableTable(element("table-view").querySelector("table"), element("more"));

function showTable() {
  if (state.view === "flame") return;
  if (state.view === "timings") {
    const timings = profile.data.timings.map((timing) => ({ ...timing, fn: profile.functions[timing.function] }));
    return table.show(TIMING_COLUMNS, timings.filter((row) => state.found?.has(row.fn) ?? true));
  }
  state.totals ??= profile.totals();
  const isDiff = state.view === "diff" && base;
  const rows = isDiff ? changesSince(base) : state.totals;
  table.show(isDiff ? DIFF_COLUMNS : FUNCTION_COLUMNS, rows.filter((row) => state.found?.has(row.fn) ?? true));
}

function showFlame() {
  const isInverted = element("invert").checked;
  const root = isInverted ? profile.inverted() : profile.root;
  if (base) state.counterparts.set(root, [isInverted ? base.inverted() : base.root]);
  flame.show(root);
}

/** As on the command line, plain text or a regular expression; but here case is ignored. */
function search() {
  const text = element("search").value.trim();
  let pattern = /$^/;
  try {
    pattern = new RegExp(text, "i");
  } catch {
    // It is plain text, then.
  }
  const matches = (/** @type {Fn} */ fn) => fn.name.toLowerCase().includes(text.toLowerCase()) || pattern.test(fn.name);
  state.found = text ? new Set([...profile.functions, ...(base?.functions ?? [])].filter(matches)) : null;
  element("matches").textContent = state.found ? `${percent(profile.timeIn(state.found), profile.root.total)}% matched` : "";
  flame.draw();
  showTable();
}

function selectThread() {
  profile.select(Number(element("thread").value));
  state.totals = null;
  showFlame();
  search();
}

/** @param {"flame" | "table" | "timings" | "diff"} view */
function setView(view) {
  state.view = view;
  for (const name of Object.keys(HINTS)) element(`show-${name}`).setAttribute("aria-pressed", name === view);
  element("flame-view").hidden = view === "table" || view === "timings";
  element("table-view").hidden = view === "flame";
  element("hint").textContent = HINTS[view];
  element("thread").disabled = view === "diff"; // threads have no match in another run
  if (view === "diff" && element("thread").value !== "-1") {
    element("thread").value = "-1";
    selectThread();
  }
  flame.zoom(flame.zoomed);
  showTable();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  flame.draw();
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const isTyping = event.target === element("search") || event.target === element("thread");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") element("search").focus();
  else if (event.key === "i") element("invert").click();
  else return;
  event.preventDefault();
}

const [title, ...sentences] = profile.data.summary;
document.title = element("title").textContent = title;
for (const text of sentences) element("summary").appendChild(document.createElement("div")).textContent = text;
element("thread").add(new Option("All threads", "-1"));
profile.data.threads.forEach((name, index) => element("thread").add(new Option(name, String(index))));
element("show-diff").hidden = !base;
element("show-timings").hidden = !profile.data.timings.length;
for (const view of /** @type {const} */ (["flame", "table", "timings", "diff"]))
  element(`show-${view}`).addEventListener("click", () => setView(view));
element("search").addEventListener("input", search);
element("thread").addEventListener("change", selectThread);
element("invert").addEventListener("change", showFlame);
element("reset").addEventListener("click", () => flame.zoom(flame.root));
element("theme").addEventListener("click", () => setTheme(document.documentElement.dataset.theme !== "dark"));
document.addEventListener("keydown", onShortcut);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
showFlame();
setTheme(prefersDark.matches);
setView(base ? "diff" : "flame");
