// A sortable table that shows its rows a page at a time.

const PAGE_ROWS = 200;

/** A column with no `text` is of names. A `minor` one is left out on a narrow screen.
 * @typedef {{title: string, key: (row: any) => number | string, text?: (row: any) => string,
 *            style?: (row: any) => string, cell?: (row: any) => (string | Node)[], minor?: boolean}} Column */
/** Rows that have a `section` are listed under that one of the `sections`.
 * @typedef {{columns: Column[], rows: any[], sections?: string[]}} Contents */

class SortableTable {
  /** @param {HTMLTableElement} table @param {HTMLElement} more @param {(sort: number) => void} onSort
   * @param {(row: any) => void} onChoose */
  constructor(table, more, onSort, onChoose) {
    this.table = table;
    this.more = more;
    this.onSort = onSort;
    this.onChoose = onChoose;
    /** @type {Contents} */
    this.contents = { columns: [], rows: [] };
    this.sort = 1;
    this.shown = 0;
    more.addEventListener("click", () => this.addPage());
  }

  /** @param {Contents} contents @param {number} sort as in the address */
  show(contents, sort) {
    const { columns, rows } = contents;
    const sortedBy = columns[Math.abs(sort) - 1] ?? columns[0];
    const direction = Math.sign(sort || 1) * (sortedBy.text ? -1 : 1);
    const titles = (/** @type {Column[]} */ all) => all.map(({ title }) => title).join();
    if (titles(columns) !== titles(this.contents.columns))
      this.table.tHead?.replaceChildren(make("tr", "", ...columns.map((column, index) => this.makeHeading(column, index + 1))));
    Object.assign(this, { contents, sort, shown: 0 });
    const key = sortedBy.key;
    rows.sort((a, b) => a.section - b.section || direction * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
    this.table.querySelectorAll("thead th").forEach((cell, index) => {
      cell.setAttribute("aria-sort", columns[index] !== sortedBy ? "none" : direction > 0 ? "ascending" : "descending");
    });
    this.table.tBodies[0].replaceChildren();
    this.addPage();
  }

  /** @param {Column} column */
  classOf(column) {
    return `${column.text ? "" : "text"} ${column.minor ? "minor" : ""}`;
  }

  /** @param {Column} column @param {number} number */
  makeHeading(column, number) {
    const button = make("button", "", column.title);
    button.addEventListener("click", () => this.onSort(number === this.sort ? -number : number));
    return Object.assign(make("th", this.classOf(column), button), { scope: "col" });
  }

  /** @param {any} row */
  makeRow(row) {
    const cells = this.contents.columns.map((column) => {
      const content = column.cell?.(row) ?? [String((column.text ?? column.key)(row))];
      return make("td", `${this.classOf(column)} ${column.style?.(row) ?? ""}`, ...content);
    });
    const line = make("tr", "row", ...cells);
    line.addEventListener("click", () => getSelection()?.isCollapsed !== false && this.onChoose(row));
    return line;
  }

  addPage() {
    const { rows, sections, columns } = this.contents;
    const body = this.table.tBodies[0];
    for (const end = Math.min(this.shown + PAGE_ROWS, rows.length); this.shown < end; this.shown++) {
      const row = rows[this.shown];
      if (sections && row.section !== rows[this.shown - 1]?.section)
        body.append(make("tr", "section", Object.assign(make("th", "text", sections[row.section]), { colSpan: columns.length })));
      body.append(this.makeRow(row));
    }
    this.more.hidden = this.shown === rows.length;
    this.more.textContent = `Show more (${rows.length - this.shown} left)`;
  }
}
