import { randomUUID } from "node:crypto";
import { fitsDouble } from "./decimal.ts";
import { repeatedKeys, survey, type Outline, type Span } from "./scan.ts";
import { formatPath, isObject, LongNumber, mapScalars, member, setMember } from "./value.ts";
import type { Json, JsonObject, JsonPath } from "./value.ts";
import { quote, stringify } from "./write.ts";

/** Nothing deeper is parsed, so every recursive walk over a value is safe. */
export const MAX_DEPTH = 256;
/** Characters in one number. Exact arithmetic on longer ones would cost more than reading them. */
export const MAX_NUMBER_LENGTH = 1000;

/** Members to set, or with `undefined` to remove. A `JsonText` goes in as it was written. */
export type Members = Readonly<Record<string, JsonText | Json | undefined>>;

/** A JSON value together with the text that it was read from: the value is checked, and the text is sent on. */
export class JsonText<T extends Json = Json> {
  readonly text: string;
  readonly value: T;
  /** Whether the text that this was cut from repeats a key somewhere. */
  readonly #ambiguous: boolean;
  #outline: Outline | undefined;
  #inside: string | undefined;

  private constructor(text: string, value: T, ambiguous = false, outline?: Outline) {
    this.text = text;
    this.value = value;
    this.#ambiguous = ambiguous;
    this.#outline = outline;
  }

  /** Throws a `SyntaxError` for what is not JSON or is past the limits. Repeated keys are kept for `repeatedKeys`. */
  static read(text: string): JsonText {
    const { outline, depth, members, doubtful } = survey(text);
    if (depth > MAX_DEPTH) throw new SyntaxError(`JSON is nested deeper than ${MAX_DEPTH} levels`);
    const rounded = JSON.parse(text) as Json;
    const value = doubtful.length === 0 ? rounded : keepDigits(text, doubtful, rounded);
    return new JsonText(text.trim(), value, countMembers(rounded) !== members, outline);
  }

  static of<T extends Json>(value: T): JsonText<T> {
    return new JsonText(stringify(value), value);
  }

  static object(members: Members): JsonText<JsonObject> {
    return new JsonText<JsonObject>("{}", {}).with(members);
  }

  /** What stands between an object's braces. `with` keeps it, as cutting a text that was joined would copy it. */
  get inside(): string {
    return this.#inside ?? this.text.slice(1, -1).trim();
  }

  isObject(): this is JsonText<JsonObject> {
    return isObject(this.value);
  }

  /** The paths of keys that stand twice in one object. Two readers may take different ones. */
  repeatedKeys(): Iterable<JsonPath> {
    return this.#ambiguous ? repeatedKeys(this.text) : [];
  }

  member(key: string): JsonText | undefined {
    const value = member(this.value, key);
    if (value === undefined) return undefined;
    const written = (this.#outline ??= survey(this.text).outline).get(key);
    return written && new JsonText(written.text, value, this.#ambiguous, written.outline);
  }

  /** A copy with some members changed. All others keep their text. */
  with(this: JsonText<JsonObject>, changes: Members): JsonText<JsonObject> {
    const value: Record<string, Json | undefined> = { ...this.value };
    let replaces = false;
    let ambiguous = this.#ambiguous;
    let added = "";
    for (const key in changes) {
      const change = changes[key];
      if (Object.hasOwn(value, key)) {
        delete value[key];
        replaces = true;
      }
      if (change === undefined) continue;
      const json = change instanceof JsonText ? change : JsonText.of(change);
      ambiguous ||= json.#ambiguous;
      added += `${added && ","}${quote(key)}:${json.text}`;
      setMember(value, key, json.value);
    }
    if (!replaces && !added) return this;
    const kept = replaces ? this.#membersExcept(changes) : this.inside;
    const inside = `${kept}${kept && added && ","}${added}`;
    const changed = new JsonText(`{${inside}}`, value, ambiguous);
    changed.#inside = inside;
    return changed;
  }

  #membersExcept(changes: Members): string {
    let kept = "";
    for (const [key, { text }] of (this.#outline ??= survey(this.text).outline)) {
      if (!Object.hasOwn(changes, key)) kept += `${kept && ","}${quote(key)}:${text}`;
    }
    return kept;
  }
}

/** The one strict reading of a text: also throws a `SyntaxError` for a repeated key. */
export function parseJson(text: string): Json {
  const json = JsonText.read(text);
  const [repeated] = json.repeatedKeys();
  if (repeated) throw new SyntaxError(`the key ${formatPath(repeated)} is given twice`);
  return json.value;
}

function countMembers(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  let count = 0;
  if (Array.isArray(value)) for (const item of value) count += countMembers(item);
  else for (const key in value) count += 1 + countMembers((value as JsonObject)[key]);
  return count;
}

/** Parses again with the long numbers quoted behind a mark that no sender can guess. */
function keepDigits(text: string, doubtful: readonly Span[], rounded: Json): Json {
  const mark = randomUUID();
  let marked = "";
  let from = 0;
  for (const [start, end] of doubtful) {
    if (end - start > MAX_NUMBER_LENGTH) throw new SyntaxError(`a number has over ${MAX_NUMBER_LENGTH} characters`);
    const literal = text.slice(start, end);
    if (fitsDouble(literal)) continue;
    marked += `${text.slice(from, start)}"${mark}${literal}"`;
    from = end;
  }
  if (from === 0) return rounded;
  return mapScalars(JSON.parse(marked + text.slice(from)) as Json, (scalar) =>
    typeof scalar === "string" && scalar.startsWith(mark) ? new LongNumber(scalar.slice(mark.length)) : scalar,
  );
}
