type Cell = string | number | boolean | null | undefined;

/** A spreadsheet runs a cell that starts with one of these, or with their full-width forms, even after blanks. */
const FORMULA = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

function field(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = FORMULA.test(cell) ? `'${cell}` : cell;
  // Semicolons and tabs are quoted too: a spreadsheet that splits on them would start a new cell there.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** One RFC 4180 record with its line end. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function csvRow(cells: readonly Cell[]): string {
  return `${cells.map(field).join(",")}\r\n`;
}

/** A whole file. The byte-order mark makes Excel read it as UTF-8. */
export function csvFile(rows: readonly (readonly Cell[])[]): string {
  return `\uFEFF${rows.map(csvRow).join("")}`;
}
