// Compares two profiles.

const STANDARD_ERRORS_OF_A_CHANGE = 3;

/** The pairs are the old and the new.
 * @typedef {{fn: Fn, name: string, self: number[], total: number[], selfGrowth: number, totalGrowth: number,
 *            isSelfReal: boolean, isTotalReal: boolean}} Change */

class Comparison {
  /** @param {Profile} base @param {Profile} profile @param {{noise: number, hasRepeats: boolean, obstacle: string?}} facts */
  constructor(base, profile, facts) {
    this.sides = [base, profile];
    this.facts = facts;
    /** The other side's frames with the same path. @type {WeakMap<Frame, Frame[] | null>} */
    this.counterparts = new WeakMap();
  }

  /** Between runs, each part is taken to vary as much as the whole does. @param {number[]} times */
  noise([before, after]) {
    const [base, profile] = this.sides;
    const ofSampling = STANDARD_ERRORS_OF_A_CHANGE * Math.hypot(base.error(before), profile.error(after));
    return Math.hypot(ofSampling, this.facts.hasRepeats ? (this.facts.noise * before) / (base.whole || 1) : 0);
  }

  /** @param {Frame} shown @param {Frame} other */
  pair(shown, other) {
    this.counterparts.set(shown, [other]);
  }

  /** The same path's time on the other side, or NaN if the path has unnamed code that moved. @param {Frame} frame */
  otherTime(frame) {
    const path = [];
    let matches;
    for (let at = frame; (matches = this.counterparts.get(at)) === undefined; at = /** @type {Frame} */ (at.parent))
      path.push(at);
    for (const step of path.reverse()) {
      const isSame = (/** @type {Frame} */ child) => child.fn.name === step.fn.name;
      matches = matches && !step.fn.group ? matches.flatMap((match) => match.children.filter(isSame)) : null;
      this.counterparts.set(step, matches);
    }
    return matches?.reduce((sum, match) => sum + match.total, 0) ?? NaN;
  }

  /** @returns {Change[]} */
  get rows() {
    const rows = new Map();
    this.sides.forEach((profile, side) => {
      for (const { fn, self, total } of profile.totals) {
        const name = fn.group ?? fn.name;
        const row = rows.get(name) ?? { name, self: [0, 0], total: [0, 0] };
        row.self[side] += self;
        row.total[side] = Math.max(row.total[side], total, row.self[side]);
        rows.set(name, Object.assign(row, { fn }));
      }
    });
    return [...rows.values()].map((row) => {
      const [selfGrowth, totalGrowth] = [row.self[1] - row.self[0], row.total[1] - row.total[0]];
      // As gmonprof diff has it, unless the time of other functions has been added.
      const selfNoise = (this.sides[0].part.own ? null : row.fn.noise) ?? Math.max(this.noise(row.self), row.fn.noise ?? 0);
      const isSelfReal = Math.abs(selfGrowth) > selfNoise;
      const isTotalReal = Math.abs(totalGrowth) > Math.max(this.noise(row.total), selfNoise);
      return { ...row, selfGrowth, totalGrowth, isSelfReal, isTotalReal };
    });
  }

  get heading() {
    const [base, profile] = this.sides;
    const growth = profile.whole - base.whole;
    const verdict = Math.abs(growth) <= this.facts.noise ? "within the noise" : growth > 0 ? "slower" : "faster";
    const noise = this.facts.hasRepeats ? ` ±${percent(this.facts.noise, base.whole)}` : "";
    const change = `${base.amount(base.whole)} → ${base.amount(profile.whole)} (${signedPercent(growth, base.whole)}${noise})`;
    const basis = this.facts.hasRepeats ? "per run" : "by one run of each";
    return `${change}: ${verdict}, ${basis}${this.facts.obstacle ? `. Take care: ${this.facts.obstacle}` : ""}`;
  }
}
