// What the three tables have in them.

const faint = () => "faint";

/** A button, so that the keyboard can reach it. @param {Fn} fn @param {number} room */
function nameButton(fn, room = innerWidth > NARROW_SCREEN ? WIDE_NAME : NARROW_NAME) {
  return Object.assign(make("button", "name", fn.group ?? labelOf(fn, room)), { title: fn.name });
}

/** @type {Column} */
const NAME_COLUMN = { title: "Function", key: (row) => row.fn.name, style: () => "wide", cell: (row) => [nameButton(row.fn)] };
/** @type {Column} */
const MODULE_COLUMN = { title: "Module", key: (row) => row.fn.module, style: faint, minor: true };

/** @param {Profile} profile @param {string} title @param {"self" | "total"} field @returns {Column[]} */
function timeColumns(profile, title, field) {
  const key = (/** @type {Total} */ row) => row[field];
  const margin = (/** @type {Total} */ row) =>
    field === "self" ? Math.min(ERRORS_IN_A_MARGIN * profile.error(row.self), profile.root.total) : profile.margin(row.total, row.self);
  const show = (/** @type {number | null} */ time) => (time === null ? "?" : percent(time, profile.root.total));
  const unit = profile.data.countsInstructions ? "instructions" : "time";
  return [
    { title, key, text: (row) => `${margin(row) === null ? "≥" : ""}${show(key(row))}%` },
    { title: "±", key, text: (row) => show(margin(row)), style: faint, minor: field === "total" },
    { title: `${title} ${unit}`, key, text: (row) => profile.amount(key(row)), minor: true },
  ];
}

/** As gprof has them: recursive ones come after a plus. @param {Fn} fn */
function callsOf({ calls = 0, recursive = 0 }) {
  return (recursive ? [calls - recursive, recursive] : [calls]).map((count) => count.toLocaleString("en")).join("+");
}

/** Counts are of the whole run. @param {Profile} profile @returns {Contents} */
function functionTable(profile) {
  const hasCalls = profile.part.thread < 0 && !profile.part.to && profile.data.functions.some((fn) => fn.calls);
  /** @type {Column} */
  const calls = { title: "Calls", key: (row) => row.fn.calls ?? 0, text: (row) => (row.fn.calls ? callsOf(row.fn) : ""), minor: true };
  const times = [...timeColumns(profile, "Self", "self"), ...timeColumns(profile, "Total", "total")];
  return { columns: [...times, ...(hasCalls ? [calls] : []), NAME_COLUMN, MODULE_COLUMN], rows: profile.totals };
}

/** @param {string} title @param {(row: any) => number} key @param {boolean} minor @returns {Column} */
const elapsedColumn = (title, key, minor) => ({
  title,
  key: (row) => key(row) ?? -1,
  text: (row) => (row.kind === "point" || key(row) === undefined ? "" : duration(key(row))),
  minor,
});

/** @param {Data} data @returns {Contents} */
function timingTable({ timings, functions }) {
  const percentiles = timings.some((timing) => timing.percentiles.length) ? ["Median", "95%", "99%"] : [];
  /** @type {Column[]} */
  const columns = [
    elapsedColumn("Self", (row) => row.self, true),
    elapsedColumn("Total", (row) => row.total, false),
    elapsedColumn("Mean", (row) => (row.calls ? row.total / row.calls : 0), true),
    ...percentiles.map((title, index) => elapsedColumn(title, (row) => row.percentiles[index], true)),
    elapsedColumn("Longest", (row) => row.longest, false),
    { title: "Calls", key: (row) => row.calls, text: (row) => row.calls.toLocaleString("en") },
    { ...NAME_COLUMN, title: "Name" },
    { title: "Kind", key: (row) => row.kind, style: faint, minor: true },
    { title: "Where", key: (row) => row.place, style: faint, minor: true },
  ];
  return { columns, rows: timings.map((timing) => ({ ...timing, fn: functions[timing.function] })) };
}

/** @param {Profile} base @param {string} title @param {"self" | "total"} field @returns {Column[]} */
function changeColumns(base, title, field) {
  const growth = (/** @type {Change} */ row) => row[field][1] - row[field][0];
  const isReal = (/** @type {Change} */ row) => (field === "self" ? row.isSelfReal : row.isTotalReal);
  /** @type {Column} */
  const change = {
    title,
    key: (row) => Math.abs(growth(row)),
    text: (row) => `${isReal(row) ? "* " : ""}${signedPercent(growth(row), base.whole)}`,
    style: (row) => (!isReal(row) ? "faint" : growth(row) > 0 ? "worse" : "better"),
  };
  /** @type {Column[]} */
  const times = ["Old", "New"].map((when, side) => {
    return { title: `${when} ${field}`, key: (row) => row[field][side], text: (row) => base.amount(row[field][side]), minor: true };
  });
  return [change, ...times];
}

/** A function goes by its own time if that changed, and otherwise by its total.
 * @param {Comparison} comparison @returns {Contents} */
function changeTable(comparison) {
  const base = comparison.sides[0];
  const fate = (/** @type {Change} */ { total }) => (!total[0] ? ["only in new"] : !total[1] ? ["only in old"] : []);
  /** @type {Column} */
  const name = { ...NAME_COLUMN, cell: (row) => [nameButton(row.fn), ...fate(row).map((text) => make("span", "badge", text))] };
  const rows = comparison.rows.map((row) => {
    const growth = row.isSelfReal ? row.selfGrowth : row.isTotalReal ? row.totalGrowth : 0;
    return { ...row, section: growth > 0 ? 0 : growth < 0 ? 1 : 2 };
  });
  rows.sort((a, b) => Math.abs(b.totalGrowth) - Math.abs(a.totalGrowth)); // which ties then keep
  const columns = [...changeColumns(base, "Self", "self"), ...changeColumns(base, "Total", "total"), name, MODULE_COLUMN];
  return { columns, rows, sections: ["Slower", "Faster", "Within the noise"] };
}
