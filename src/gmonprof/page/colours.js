// The colours of frames, and the legend that explains them.

const MODULE_HUES = [28, 205, 140, 52, 178, 255];
const MATCH_HUE = 300;
const WORSE_HUE = 4;
const BETTER_HUE = 212;

/** @param {number} hue @param {number} saturation @param {number} strength from 0 to 20 */
function colour(hue, saturation, strength) {
  return `hsl(${hue} ${saturation}% ${document.documentElement.dataset.theme === "dark" ? 22 + strength : 88 - strength}%)`;
}

const neutral = () => colour(210, 8, 0);
const matched = () => colour(MATCH_HUE, 70, 14);

/** @param {number} growth from -1 to 1 */
const changed = (growth) => colour(growth > 0 ? WORSE_HUE : BETTER_HUE, 75, 4 + 14 * Math.abs(growth));

class ModuleColours {
  /** The modules with most time get a hue each, which no filter changes. @param {Profile} profile */
  constructor(profile) {
    const times = new Map();
    for (const { fn, self } of profile.frames) if (fn.module) times.set(fn.module, (times.get(fn.module) ?? 0) + self);
    const own = new Set(profile.frames.filter(({ fn }) => !fn.isSystem).map(({ fn }) => fn.module));
    const ranked = [...times].sort((a, b) => b[1] - a[1]).slice(0, MODULE_HUES.length);
    ranked.sort((a, b) => Number(own.has(b[0])) - Number(own.has(a[0])));
    this.hues = new Map(ranked.map(([module], rank) => [module, MODULE_HUES[rank]]));
  }

  /** @param {{module: string, isSystem?: boolean}} fn @param {number} shade from 0 to 5 */
  of({ module, isSystem }, shade = 2) {
    const hue = this.hues.get(module);
    if (hue === undefined) return neutral();
    return isSystem ? colour(hue, 38, shade) : colour(hue, 80, 12 + shade);
  }

  /** @param {Profile} profile @returns {[string, string][]} */
  legend(profile) {
    /** @type {Map<string, [number, string, string]>} */
    const entries = new Map();
    const own = new Set(profile.totals.filter(({ fn }) => !fn.isSystem).map(({ fn }) => fn.module));
    for (const { fn } of profile.totals) {
      const rank = [...this.hues.keys()].indexOf(fn.module);
      const text = rank < 0 ? "other" : fn.isSystem && own.has(fn.module) ? `system code in ${fn.module}` : fn.module;
      entries.set(text, [rank < 0 ? Infinity : 2 * rank + Number(Boolean(fn.isSystem)), this.of(fn), text]);
    }
    return [...entries.values()].sort((a, b) => a[0] - b[0]).map(([, fill, text]) => [fill, text]);
  }
}

/** @param {[string, string][]} entries colours and what they mean */
function showLegend(entries) {
  element("legend").replaceChildren(
    ...entries.map(([fill, text]) => {
      const swatch = make("span", "swatch");
      swatch.style.background = fill;
      return make("li", "", swatch, text);
    }),
  );
}
