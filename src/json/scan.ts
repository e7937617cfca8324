// What `JSON.parse` does not tell: how deep a text is, which keys it repeats, which numbers it would round, and
// where each member stands. Strings are skipped with `indexOf`, so long text costs next to nothing.
import type { JsonPath } from "./value.ts";

const SPACE = 0x20;
const QUOTE = 0x22;
const PLUS = 0x2b;
const COMMA = 0x2c;
const MINUS = 0x2d;
const DOT = 0x2e;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const OPEN_ARRAY = 0x5b;
const BACKSLASH = 0x5c;
const CLOSE_ARRAY = 0x5d;
const LOWER_E = 0x65;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const LOWER_CASE_BIT = 0x20;

/** Up to 15 digits always survive a double. */
const SAFE_DIGITS = 15;

export type Span = readonly [start: number, end: number];

/** The members of an object, as they were written. Of repeated keys the last counts, as in parsing. */
export type Outline = Map<string, Written>;

interface Written {
  readonly text: string;
  /** Of an object that stands in the outermost one, such as a message's `params`. */
  readonly outline: Outline | undefined;
}

interface Survey {
  readonly outline: Outline;
  readonly depth: number;
  /** How many members the text spells out. The parsed value has fewer if a key repeats. */
  readonly members: number;
  /** Numbers that a double may not hold. */
  readonly doubtful: readonly Span[];
}

/** The index of the quote that closes the string opened at `start`. */
function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before -= 1;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

/** The index of a number's last character. Adds the number to `doubtful` if it is. */
function endOfNumber(text: string, start: number, doubtful: Span[]): number {
  let exponent = false;
  let end = start + 1;
  for (; end < text.length; end += 1) {
    const code = text.charCodeAt(end);
    if ((code | LOWER_CASE_BIT) === LOWER_E) exponent = true;
    else if (!isDigit(code) && code !== DOT && code !== MINUS && code !== PLUS) break;
  }
  if (exponent || end - start > SAFE_DIGITS) doubtful.push([start, end]);
  return end - 1;
}

function keyAt(text: string, start: number, end: number): string {
  const plain = text.slice(start + 1, end);
  return plain.includes("\\") ? (JSON.parse(`"${plain}"`) as string) : plain;
}

/** Collects the members of one object while the survey passes over it. */
class Outliner {
  readonly outline: Outline = new Map();
  #key: string | undefined;
  #start = 0;

  open(key: string, start: number): void {
    this.#key = key;
    this.#start = start;
  }

  close(text: string, end: number, outline?: Outline): void {
    if (this.#key !== undefined) this.outline.set(this.#key, { text: text.slice(this.#start, end).trim(), outline });
    this.#key = undefined;
  }
}

/** Ends on any text, so that depth can be judged before parsing. It may throw a `SyntaxError` for one that is not JSON. */
export function survey(text: string): Survey {
  const doubtful: Span[] = [];
  const outer = new Outliner();
  let inner: Outliner | undefined;
  let depth = 0;
  let level = 0;
  let members = 0;
  let stringStart = 0;
  let stringEnd = 0;
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    if (code <= SPACE) continue;
    if (code === QUOTE) at = stringEnd = endOfString(text, (stringStart = at));
    else if (code === COLON) {
      members += 1;
      // In a text that is not JSON, many colons may follow one long string.
      if (level <= 2 && stringEnd > 0)
        (level === 1 ? outer : (inner ??= new Outliner())).open(keyAt(text, stringStart, stringEnd), at + 1);
      stringEnd = 0;
    } else if (code === COMMA || code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      if (level === 2) inner?.close(text, at);
      else if (level === 1) {
        outer.close(text, at, inner?.outline);
        inner = undefined;
      }
      if (code !== COMMA) level -= 1;
    } else if (code === OPEN_OBJECT || code === OPEN_ARRAY) depth = Math.max(depth, (level += 1));
    else if (code === MINUS || isDigit(code)) at = endOfNumber(text, at, doubtful);
  }
  return { outline: outer.outline, depth, members, doubtful };
}

/** The path of each key that a valid JSON text repeats within one object. */
export function* repeatedKeys(text: string): Generator<JsonPath> {
  const path: (string | number)[] = [];
  const seen: (Set<string> | undefined)[] = [];
  let lastString: Span = [0, 0];
  for (let at = 0; at < text.length; at += 1) {
    const code = text.charCodeAt(at);
    const step = path.at(-1);
    if (code === QUOTE) lastString = [at, (at = endOfString(text, at))];
    else if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      path.push(code === OPEN_ARRAY ? 0 : "");
      seen.push(code === OPEN_ARRAY ? undefined : new Set());
    } else if (code === CLOSE_OBJECT || code === CLOSE_ARRAY) {
      path.pop();
      seen.pop();
    } else if (code === COMMA && typeof step === "number") path[path.length - 1] = step + 1;
    else if (code === COLON) {
      const key = keyAt(text, ...lastString);
      path[path.length - 1] = key;
      if (seen.at(-1)?.has(key)) yield [...path];
      seen.at(-1)?.add(key);
    }
  }
}
