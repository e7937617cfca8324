import { parse, type Info } from "csv-parse/sync";
import { isObject, type Json, type JsonObject } from "../../json/value.ts";
import { nearest } from "../../text/near.ts";
import { InputError, messageOf, type Place } from "../../text/problem.ts";
import { readText } from "../../text/read-text.ts";
import { parseYamlFile, type YamlFile } from "../../text/yaml-file.ts";
import type { Suite } from "./suite.ts";

/** A case's keys, and the headings that people give them, in lower case and with letters only. */
const HEADINGS = {
  id: ["id", "caseid"],
  request: ["request", "prompt", "userrequest", "question", "query"],
  tool: ["tool", "expectedtool", "toolname"],
  arguments: ["arguments", "args", "parameters", "params", "expectedarguments", "expectedparameters"],
  expect: ["expect"],
  reply: ["reply"],
  steps: ["steps"],
  tools: ["tools", "menu"],
  note: ["note", "notes", "comment", "comments"],
};
type Key = keyof typeof HEADINGS;
const KEYS = new Map(Object.entries(HEADINGS).flatMap(([key, all]) => all.map((heading) => [heading, key as Key])));

const NO_TOOL = /^\(?(none|null|no call|no tool|-)\)?$/i;
const REPLY = /^(ask|refuse|answer)$/i;

const SEPARATORS = [",", ";", "\t", "|"];
/** How far down the header may stand, below a title. */
const HEADER_WITHIN = 50;

interface Row {
  readonly cells: readonly string[];
  readonly at: Place;
}

const letters = (heading: string): string => heading.toLowerCase().replace(/\P{L}/gu, "");

function fail(at: Place, cause: string, fix: string): never {
  throw new InputError({ at, code: "bad_csv", cause, fix });
}

/** A spreadsheet's rows as a list of cases, in the form that a YAML suite has them. */
export function readCsvSuite(file: string): { source: YamlFile } & Pick<Suite, "notes" | "keywords"> {
  const [header, ...rows] = readTable(file);
  const keys = columnKeys(header);
  const records = rows.filter(({ cells }) => cells.join() !== header.cells.join());
  const ignored = header.cells.filter((heading, column) => heading && !keys[column]);
  return {
    source: {
      file,
      value: records.map((row) => toCase(row, header, keys)),
      placeOf: ([index]) => records[Number(index)]?.at ?? header.at,
    },
    keywords: records
      .map(({ cells, at }) => ({ word: cells[keys.indexOf("tool")] ?? "", at }))
      .filter(({ word }) => NO_TOOL.test(word) || REPLY.test(word)),
    notes: ignored.length > 0 ? [`These columns of the suite are not read: ${ignored.join(", ")}.`] : [],
  };
}

/** The header and the rows below it. The separator is the one that parts the header into the headings we need. */
function readTable(file: string): [Row, ...Row[]] {
  const lines = readText(file).split(/\r\n|\r|\n/);
  for (const [start, line] of lines.slice(0, HEADER_WITHIN).entries()) {
    const delimiter = SEPARATORS.find((separator) => {
      const keys = line.split(separator).map((heading) => KEYS.get(letters(heading)));
      return keys.includes("request") && keys.some((key) => key === "tool" || key === "expect" || key === "steps");
    });
    if (delimiter === undefined) continue;
    // Blank lines stand in for the title, so that the parser's line numbers are the file's.
    const [header, ...rows] = parseRows("\n".repeat(start) + lines.slice(start).join("\n"), delimiter, file);
    if (header) return [header, ...rows];
  }
  return fail({ file }, "no row names the columns request and tool.", "add a header row: request,tool,arguments");
}

function parseRows(text: string, delimiter: string, file: string): Row[] {
  try {
    const options = {
      delimiter,
      record_delimiter: "\n",
      info: true,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
    };
    return (parse(text, options) as unknown as { record: string[]; info: Info }[])
      .map(({ record, info }) => ({ cells: record.map((cell) => cell.trim()), at: { file, line: info.lines } }))
      .filter(({ cells }) => cells.some(Boolean));
  } catch (error) {
    const fix = "put a cell that holds a quote in quotes, and double the quotes inside it.";
    return fail({ file }, `this cannot be read as CSV: ${messageOf(error)}.`, fix);
  }
}

function columnKeys({ cells, at }: Row): (Key | undefined)[] {
  const keys = cells.map((heading) => KEYS.get(letters(heading)));
  for (const [column, heading] of cells.entries()) {
    const key = keys[column];
    if (key && key !== "note" && keys.indexOf(key) < column) {
      fail(at, `the columns "${cells[keys.indexOf(key)]}" and "${heading}" both mean ${key}.`, "keep one of them.");
    }
    // Left out in silence, a misspelt column of checks would let every case pass them.
    const word = letters(heading);
    const near = !key && word.length > 4 && nearest(word, ["arguments", "parameters", "expect"]);
    if (near && !keys.includes(KEYS.get(near))) {
      fail(at, `the column "${heading}" is not known.`, `call it ${near}, or something quite different.`);
    }
  }
  return keys;
}

function toCase({ cells, at }: Row, header: Row, keys: readonly (Key | undefined)[]): JsonObject {
  const written: Partial<Record<Key, Json>> = {};
  for (const [column, cell] of cells.entries()) {
    if (cell && column >= header.cells.length) {
      fail(at, "this row has more cells than the header.", "put a cell that holds the separator in quotes.");
    }
    // Quotes inside a typed cell are allowed, so one that was never closed would swallow rows up to the next quote.
    if (cell.startsWith('"') && cell.includes("\n") && !/^"[^"\n]*"/.test(cell)) {
      fail(at, "a quote above this line is never closed.", "close it, or double it inside a quoted cell.");
    }
    const key = keys[column];
    if (cell && key) written[key] = cellValue(key, cell, at);
  }
  const { tool, expect, steps } = written;
  if (tool === undefined && expect === undefined && steps === undefined) {
    fail(at, "this row has no tool: that may mean no call, or be a gap.", "write the tool, or none, ask or refuse.");
  }
  const isReply = typeof tool === "string" && REPLY.test(tool);
  return isReply ? { expect: tool.toLowerCase(), ...written, tool: null } : written;
}

function cellValue(key: Key, cell: string, at: Place): Json {
  if (key === "expect") return cell.toLowerCase();
  if (key === "arguments" || key === "steps" || (/^tools?$/.test(key) && cell.startsWith("["))) {
    return structuredCell(key, cell, at);
  }
  if (key !== "tool" && key !== "tools") return cell;
  if (key === "tool" && NO_TOOL.test(cell)) return null;
  const names = cell.split(/[|,;\n]|\sor\s/).map((name) => name.trim());
  return key === "tool" && names.length === 1 ? cell : names.filter(Boolean);
}

function structuredCell(key: Key, cell: string, at: Place): Json {
  const fix = key === "arguments" ? 'write JSON, such as {"id": 7}, or one "name: value" a line.' : "write it as JSON.";
  if (/[{[,:]\s*[“”„‘’]/.test(cell.replace(/"(?:[^"\\]|\\.)*"/g, ""))) {
    fail(at, `the ${key} cell has curly quotes.`, "type them as straight quotes.");
  }
  let value: Json;
  try {
    ({ value } = parseYamlFile(cell, "cell"));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return fail(at, `in the ${key} cell, ${error.problems[0]?.cause}`, fix);
  }
  if (key === "arguments" && value !== null && !isObject(value)) fail(at, "the arguments cell is no mapping.", fix);
  return value;
}
