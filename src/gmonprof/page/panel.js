// All about one function: its whole name, its callers and callees, and its lines.

const MOST_NEIGHBOURS = 12;
const CONTEXT_LINES = 2;

/** @typedef {{file: number, line: number, self: number, total: number}} Line */

/** @param {Profile} profile @param {Fn} fn */
function neighboursOf(profile, fn) {
  const [callers, callees] = [new Tally(), new Tally()];
  profile.root.walk((frame, isLeaving) => {
    if (frame.fn === fn && frame.parent?.parent) callers.add(frame.parent.fn, frame, isLeaving);
    if (frame.parent?.fn === fn) callees.add(frame.fn, frame, isLeaving);
  });
  return [callers, callees].map((tally) => [...tally.values()].sort((a, b) => b.total - a.total));
}

/** In the order of the source. A recursive stack counts once. @param {Profile} profile @param {Fn} fn @returns {Line[]} */
function linesOf(profile, fn) {
  const { nodes, sites, functions } = profile.data;
  /** @type {Map<string, Line>} */
  const lines = new Map();
  /** By node: the lines that are on its stack, and the one that has its own time. @type {[Line[], Line | null][]} */
  const stacks = new Array(profile.weights.length);
  profile.nodeTotals().forEach((total, node) => {
    if (!total) return;
    const site = sites[nodes[node * NODE_FIELDS + 1]];
    let [open, innermost] = stacks[nodes[node * NODE_FIELDS]] ?? [[], null];
    for (let at = 0; at < site.length; at += SITE_FIELDS) {
      if (!profile.hides(functions[site[at]])) innermost = null;
      if (site[at] !== fn.id) continue;
      const key = `${site[at + 1]}:${site[at + 2]}`;
      lines.set(key, (innermost = lines.get(key) ?? { file: site[at + 1], line: site[at + 2], self: 0, total: 0 }));
      if (open.includes(innermost)) continue;
      open = [...open, innermost];
      innermost.total += total;
    }
    if (innermost) innermost.self += profile.weights[node];
    stacks[node] = [open, innermost];
  });
  return [...lines.values()].sort((a, b) => a.file - b.file || a.line - b.line);
}

/** @param {Profile} profile @param {string} title @param {Total[]} totals @param {(fn: Fn) => void} choose */
function neighbourList(profile, title, totals, choose) {
  const items = totals.slice(0, MOST_NEIGHBOURS).map(({ fn, total }) => {
    const button = nameButton(fn, NARROW_NAME);
    button.addEventListener("click", () => choose(fn));
    return make("li", "", make("span", "figure", `${percent(total, profile.root.total)}%`), button);
  });
  if (totals.length > items.length) items.push(make("li", "faint", `and ${totals.length - items.length} more`));
  return [make("h3", "", title), items.length ? make("ul", "", ...items) : make("p", "faint", "none")];
}

/** @param {Profile} profile @param {Line[]} lines of one file */
function listing(profile, lines) {
  const file = profile.data.files[lines[0].file];
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const around = lines.flatMap(({ line }) => Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, i) => line - CONTEXT_LINES + i));
  const numbers = [...new Set(around)].filter((number) => byNumber.has(number) || number in file.lines).sort((a, b) => a - b);
  const most = Math.max(...lines.map(({ total }) => total));
  const rows = numbers.map((number, index) => {
    const line = byNumber.get(number);
    const shares = [line?.self, line?.total].map((time) => make("td", "", time ? `${percent(time, profile.root.total)}%` : ""));
    const place = [make("td", "faint", number ? String(number) : "?"), make("td", "code", file.lines[number] ?? "")];
    const row = make("tr", index && number > numbers[index - 1] + 1 ? "after-gap" : "", ...shares, ...place);
    row.classList.toggle("hottest", line?.total === most);
    if (line) row.style.background = `hsl(${MODULE_HUES[0]} 90% 55% / ${0.06 + (0.3 * line.total) / most})`;
    return row;
  });
  const titles = ["Self", "Total", "Line"].map((title) => make("th", "", title));
  const heading = make("tr", "", ...titles, make("th", "text", file.heading ?? ""));
  return file.heading ? make("table", "", heading, ...rows) : make("p", "faint", "No line information; build with -g.");
}

/** @param {Profile} profile @param {Fn} fn @param {(fn: Fn) => void} choose */
function showPanel(profile, fn, choose) {
  const { self, total } = profile.totals.find((row) => row.fn === fn) ?? { self: 0, total: 0 };
  const [callers, callees] = neighboursOf(profile, fn);
  const lines = total ? linesOf(profile, fn) : [];
  const files = [...new Set(lines.map(({ file }) => file))];
  element("panel-name").textContent = labelOf(fn, WIDE_NAME);
  const figures = (/** @type {number} */ time) => `${profile.amount(time)} (${profile.share(time, self)})`;
  element("panel-figures").textContent = total
    ? `Self ${figures(self)}, total ${figures(total)}${fn.module && `, in ${fn.module}`}`
    : "It has no time in what is shown.";
  element("neighbours").replaceChildren(
    ...neighbourList(profile, "Called from", callers, choose),
    ...neighbourList(profile, "Calls", callees, choose),
    ...(fn.name.length > WIDE_NAME ? [make("h3", "", "Whole name"), make("p", "name", fn.name)] : []),
  );
  element("source").replaceChildren(...files.map((file) => listing(profile, lines.filter((line) => line.file === file))));
  const hottest = element("source").querySelector(".hottest");
  element("source").scrollTop = (hottest?.offsetTop ?? 0) - element("source").clientHeight / 2;
}
