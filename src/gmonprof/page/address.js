// All that decides what is shown is in the address, so a reload, Back or a copy of it gives the same view.

const DEFAULTS = {
  view: "",
  thread: -1,
  from: 0,
  to: 0,
  /** These two are the stretch that the timeline is zoomed to. */
  left: 0,
  right: 0,
  own: false,
  invert: false,
  /** Whether a diff's graph is of the old profile. */
  old: false,
  search: "",
  /** Functions' numbers, joined by dots. */
  zoom: "",
  fn: -1,
  /** A column's number from 1, negative for the reverse of its usual order. */
  sort: 1,
};

/** @typedef {typeof DEFAULTS} State */

/** @returns {State} */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const fields = Object.entries(DEFAULTS).map(([name, usual]) => {
    const text = given.get(name);
    if (text === null || typeof usual === "string") return [name, text ?? usual];
    if (typeof usual === "boolean") return [name, text === "1"];
    return [name, Number.isSafeInteger(Number(text)) ? Number(text) : usual];
  });
  return Object.fromEntries(fields);
}

/** @param {State} state @param {boolean} replaces the last step of the history */
function writeAddress(state, replaces) {
  const changed = Object.entries(state).filter(([name, value]) => value !== DEFAULTS[/** @type {keyof State} */ (name)]);
  const hash = new URLSearchParams(changed.map(([name, value]) => [name, value === true ? "1" : String(value)])).toString();
  if (hash !== location.hash.slice(1)) history[replaces ? "replaceState" : "pushState"](null, "", `#${hash}`);
}
