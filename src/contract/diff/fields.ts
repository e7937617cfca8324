// The changes to a schema that validation does not see: fields that come and go, defaults, and text.
import { isObject, type Json, type JsonObject } from "../../json/value.ts";
import { stringify } from "../../json/write.ts";
import { formatSteps, type Step } from "../../schema/compare/gap.ts";
import { allNotes, Field, fieldNotes } from "../../schema/compare/outline.ts";
import { Effort } from "../../schema/effort.ts";
import { formatExample, INTEGER_FORMATS } from "../../schema/formats.ts";
import type { Schema } from "../../schema/schema.ts";
import type { Difference } from "./change.ts";
import { changeWords, sameValue } from "./value-diff.ts";
import { wordDiff } from "./word-diff.ts";

const STEPS_PER_FIELD = 20;

/** A field that only one side has. */
export interface LoneField {
  readonly path: string;
  readonly name: string;
  /** The path of the object that holds it. */
  readonly holder: string;
  readonly field: Field;
  /** It is new, and that object used to list no fields and take any. */
  readonly freeForm: boolean;
}

interface FieldChanges {
  readonly added: LoneField[];
  readonly dropped: LoneField[];
  readonly notes: Difference[];
}

/** A definition that is used in several places is compared once, at the shortest path. Throws `TooCostly`. */
export function compareFields(before: Schema, after: Schema, side: "input" | "output"): FieldChanges {
  const found: FieldChanges = { added: [], dropped: [], notes: [] };
  const effort = new Effort();
  const met = new Set<string>();
  const queue = [{ path: [] as Step[], old: new Field([before]), now: new Field([after]) }];
  for (const { path, old, now } of queue) {
    const pair = `${old.identity} ${now.identity}`;
    if (met.has(pair) || old.schemas.length + now.schemas.length === 0) continue;
    met.add(pair);
    found.notes.push(...noteDifferences(formatSteps(path), old, now, side));
    const [had, has] = [old.members(), now.members()];
    effort.step(STEPS_PER_FIELD * (old.schemas.length + now.schemas.length + had.size + has.size));
    const lone = (name: string, field: Field, freeForm: boolean): LoneField => {
      return { path: formatSteps([...path, name]), name, holder: formatSteps(path), field, freeForm };
    };
    for (const [name, field] of had) {
      const kept = has.get(name);
      if (kept) queue.push({ path: [...path, name], old: field, now: kept });
      else found.dropped.push(lone(name, field, false));
    }
    for (const [name, field] of has)
      if (!had.has(name)) found.added.push(lone(name, field, had.size === 0 && old.isOpenObject()));
    queue.push({ path: [...path, { any: "[]" }], old: old.items(), now: now.items() });
    queue.push({ path: [...path, { any: "*" }], old: old.unlisted(), now: now.unlisted() });
  }
  found.notes.push(...strayNotes(before.source, after, side));
  return found;
}

export function descriptionOf(field: Field): string {
  return textOf(field.notes().get("description"));
}

function textOf(values: readonly Json[] = []): string {
  return values.map((value) => (typeof value === "string" ? value : stringify(value))).join("\n");
}

function noteDifferences(path: string, old: Field, now: Field, side: "input" | "output"): Difference[] {
  const [had, has] = [old.notes(), now.notes()];
  const place = side === "input" ? path || "the input" : `the result${path && `'s ${path}`}`;
  return [...new Set([...had.keys(), ...has.keys()])].flatMap((keyword): Difference[] => {
    const [before, after] = [had.get(keyword), has.get(keyword)].map((values) => noteValue(keyword, values));
    if (sameValue(before, after)) return [];
    if (keyword === "description") {
      const message = `description of ${place}: ${wordDiff(textOf(had.get(keyword)), textOf(has.get(keyword)))}`;
      return [{ rule: "schema-text-changed", path, message }];
    }
    const message = `${keyword} of ${place} ${changeWords(before, after)}`;
    if (keyword === "default" && side === "input") return [{ rule: "default-changed", path, message }];
    return [{ rule: keyword === "title" ? "schema-title-changed" : "schema-text-changed", path, message }];
  });
}

/** Leaves out what says nothing (`default: null`), and what validation covers (a known format, a union's tag). */
function noteValue(keyword: string, values: readonly Json[] = []): Json | undefined {
  const said = values.flatMap((value) => {
    if (value === null) return [];
    if (keyword === "format" && typeof value === "string" && (formatExample(value) || INTEGER_FORMATS.has(value)))
      return [];
    return [keyword === "discriminator" && isObject(value) ? { ...value, mapping: undefined } : value];
  });
  return said.length > 1 ? said : said[0];
}

/** New text that belongs to no field, such as that of an unused definition. A model reads it all the same. */
function strayNotes(before: JsonObject, after: Schema, side: string): Difference[] {
  const known = new Set([...allNotes(before), ...fieldNotes(after)]);
  const stray = [...new Set(allNotes(after.source))].filter((note) => !known.has(note));
  return stray.map((note) => ({ rule: "schema-text-changed", path: "", message: `the ${side} schema gained ${note}` }));
}
