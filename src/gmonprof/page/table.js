// A sortable table that shows its rows a page at a time.

const PAGE_ROWS = 200;

/** @typedef {{title: string, key: (row: any) => number | string, text?: (row: any) => string,
 *             style?: (row: any) => string}} Column */

class SortableTable {
  /** @param {HTMLTableElement} table @param {HTMLElement} more */
  constructor(table, more) {
    this.table = table;
    this.more = more;
    /** @type {Column[]} */
    this.columns = [];
    /** @type {object[]} */
    this.rows = [];
    this.sortedBy = 0;
    this.direction = -1;
    more.addEventListener("click", () => this.addPage());
  }

  /** @param {Column[]} columns @param {object[]} rows */
  show(columns, rows) {
    this.rows = rows;
    if (columns !== this.columns) {
      Object.assign(this, { columns, sortedBy: 0, direction: -1 });
      const heading = document.createElement("tr");
      heading.append(...columns.map((column, index) => this.makeHeading(column, index)));
      this.table.tHead?.replaceChildren(heading);
    }
    this.sort();
  }

  /** @param {Column} column @param {number} index */
  makeHeading(column, index) {
    const cell = document.createElement("th");
    const button = cell.appendChild(document.createElement("button"));
    cell.scope = "col";
    cell.className = column.text ? "" : "text";
    button.textContent = column.title;
    button.addEventListener("click", () => {
      this.direction = index === this.sortedBy ? -this.direction : column.text ? -1 : 1;
      this.sortedBy = index;
      this.sort();
    });
    return cell;
  }

  sort() {
    const key = this.columns[this.sortedBy].key;
    this.rows.sort((a, b) => this.direction * (Number(key(a) > key(b)) - Number(key(a) < key(b))));
    this.table.querySelectorAll("th").forEach((cell, index) => {
      const order = this.direction > 0 ? "ascending" : "descending";
      cell.setAttribute("aria-sort", index === this.sortedBy ? order : "none");
    });
    this.table.tBodies[0].replaceChildren();
    this.addPage();
  }

  addPage() {
    const body = this.table.tBodies[0];
    for (const row of this.rows.slice(body.rows.length, body.rows.length + PAGE_ROWS)) {
      const line = body.insertRow();
      for (const column of this.columns) {
        const cell = line.insertCell();
        cell.textContent = String((column.text ?? column.key)(row));
        cell.className = `${column.text ? "" : "text"} ${column.style?.(row) ?? ""}`;
      }
    }
    this.more.hidden = body.rows.length === this.rows.length;
    this.more.textContent = `Show more (${this.rows.length - body.rows.length} left)`;
  }
}
