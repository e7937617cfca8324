// Most of a long menu is the same few fields, such as a string with a description. Validators share those.
import { stringify } from "../json/write.ts";
import { ANYTHING, NOTHING, type Schema } from "./schema.ts";

/** What stays for the life of the process, whichever tools come and go. */
const MAX_KEPT = 5000;
const MAX_KEY_LENGTH = 1000;

/** Keywords that mean the same in every dialect and every place. */
const PLAIN = new Set(
  `type nullable enum const format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum
   multipleOf minItems maxItems uniqueItems required minProperties maxProperties`.split(/\s+/),
);
const PARTS = new Set(["properties", "items", "additionalProperties"]);
const NOTES = new Set(["title", "description", "default", "examples"]);

const keptByKey = new Map<string, Schema>();
const kept = new Set([ANYTHING, NOTHING]);

/** Replaces parts with ones that judge alike. Their notes may be another tool's, so this is for validating only. */
export function shareParts(all: readonly Schema[]): void {
  // Parts come after the schema that holds them.
  for (const schema of all.toReversed()) {
    if (schema.properties.size > 0) {
      schema.properties = new Map([...schema.properties].map(([name, part]) => [name, twinOf(part)]));
    }
    schema.items &&= twinOf(schema.items);
  }
}

function twinOf(schema: Schema): Schema {
  const key = kept.has(schema) ? undefined : keyOf(schema);
  if (key === undefined) return schema;
  const twin = keptByKey.get(key);
  if (twin) return twin;
  if (kept.size < MAX_KEPT && key.length <= MAX_KEY_LENGTH) {
    keptByKey.set(key, schema);
    kept.add(schema);
  }
  return schema;
}

/** Equal for schemas that judge alike. Nothing, unless the schema is plain and its parts are all shared. */
function keyOf({ source, shared, properties, prefixItems, items, additionalProperties }: Schema): string | undefined {
  const own = Object.entries(source).filter(([keyword]) => !NOTES.has(keyword) && !PARTS.has(keyword));
  if (shared || prefixItems.length > 0 || own.some(([keyword]) => !PLAIN.has(keyword))) return undefined;
  const parts = [items, additionalProperties, ...properties.values()];
  if (parts.some((part) => part && !kept.has(part))) return undefined;
  return stringify([Object.fromEntries(own), [...properties.keys()], parts.map((part) => part?.id ?? null)]);
}
