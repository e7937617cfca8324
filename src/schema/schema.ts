import type { Json, JsonObject } from "../json/value.ts";
import type { Effort } from "./effort.ts";
import type { Numeric } from "./numbers.ts";
import type { Pattern } from "./pattern.ts";

export const TYPE_NAMES = ["string", "integer", "number", "boolean", "object", "array", "null"] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

const NONE: readonly never[] = [];
const NO_NAMES: ReadonlyMap<string, never> = new Map<string, never>();
let count = 0;

/**
 * A schema as read once, for validating, sampling and comparing alike: references are links, and every dialect is
 * spelled as 2020-12. A new one accepts everything.
 */
export class Schema {
  readonly id: number = (count += 1);
  /** As written, with its descriptions and defaults. */
  source: JsonObject = {};
  /** Other schemas refer to this one, so it may meet the same value many times. */
  shared = false;

  /** Empty for the schema `false`. */
  types: readonly TypeName[] | undefined;
  /** `enum` and `const`, by canonical text. */
  values: ReadonlyMap<string, Json> | undefined;
  format: string | undefined;

  minimum: Numeric | undefined;
  maximum: Numeric | undefined;
  exclusiveMinimum: Numeric | undefined;
  exclusiveMaximum: Numeric | undefined;
  multipleOf: Numeric | undefined;

  minLength = 0;
  maxLength = Infinity;
  pattern: Pattern | undefined;

  prefixItems: readonly Schema[] = NONE;
  items: Schema | undefined;
  minItems = 0;
  maxItems = Infinity;
  uniqueItems = false;
  contains: Schema | undefined;
  minContains = 1;
  maxContains = Infinity;
  unevaluatedItems: Schema | undefined;

  properties: ReadonlyMap<string, Schema> = NO_NAMES;
  patternProperties: readonly (readonly [Pattern, Schema])[] = NONE;
  additionalProperties: Schema | undefined;
  unevaluatedProperties: Schema | undefined;
  propertyNames: Schema | undefined;
  required: readonly string[] = NONE;
  minProperties = 0;
  maxProperties = Infinity;

  /** With the target of `$ref` first. */
  allOf: readonly Schema[] = NONE;
  anyOf: readonly Schema[] | undefined;
  oneOf: readonly Schema[] | undefined;
  not: Schema | undefined;
  /** `if`, and each of `dependentRequired` and `dependentSchemas` as "if this key is present". */
  conditions: readonly Condition[] = NONE;

  /** Worked out by `at-sight.ts` on first use. */
  free: Free | undefined;
}

const NOT_KEYWORDS: readonly (keyof Schema)[] = ["id", "source", "shared", "free"];
/** The fields that decide what a schema accepts. */
export const KEYWORDS = (Object.keys(new Schema()) as (keyof Schema)[]).filter((key) => !NOT_KEYWORDS.includes(key));

/** For each type, whether the schema allows it and asks nothing more of such a value as a whole. */
export type Free = Readonly<Record<Exclude<TypeName, "array" | "null">, boolean>>;

export interface Condition {
  readonly when: Schema;
  readonly met: Schema;
  readonly unmet: Schema;
}

/** A thousand tools have tens of thousands of these lists, nearly all of them empty. */
export function compact<T>(list: readonly T[]): readonly T[] {
  return list.length === 0 ? NONE : list;
}

export function schemaOf(keywords: Partial<Schema>): Schema {
  return Object.assign(new Schema(), keywords);
}

export const ANYTHING: Schema = new Schema();
export const NOTHING: Schema = schemaOf({ types: [] });

/** We could not judge values against this schema rightly. The message says why. */
export class UnusableSchema extends Error {
  override readonly name = "UnusableSchema";
}

/** The subschemas that may describe the very value that `schema` describes. */
export function branchesOf(schema: Schema): Schema[] {
  const { allOf, anyOf = NONE, oneOf = NONE, conditions } = schema;
  return [...allOf, ...anyOf, ...oneOf, ...conditions.flatMap(({ when, met, unmet }) => [when, met, unmet])];
}

export function hasBranches({ allOf, anyOf, oneOf, not, conditions }: Schema): boolean {
  return allOf.length + conditions.length > 0 || (anyOf ?? oneOf ?? not) !== undefined;
}

/** The schemas and all that `next` reaches from them, each once. */
export function reach(schemas: Iterable<Schema>, next: (schema: Schema) => Iterable<Schema> = branchesOf): Schema[] {
  const found = new Set(schemas);
  for (const schema of found) for (const branch of next(schema)) found.add(branch);
  return [...found];
}

/** The schemas with all that they refer to or combine by `allOf`: what holds whichever branch a value takes. */
export function surely(schemas: Iterable<Schema>): Schema[] {
  return reach(schemas, ({ allOf }) => allOf);
}

/** What `schema` itself asks of the member `key`. */
export function memberSchemas(schema: Schema, key: string, effort?: Effort): Schema[] {
  const named = schema.properties.get(key);
  const found = named ? [named] : [];
  for (const [pattern, matched] of schema.patternProperties) if (pattern.test(key, effort)) found.push(matched);
  return found.length === 0 && schema.additionalProperties ? [schema.additionalProperties] : found;
}

/** What `schema` itself asks of the item at `index`. */
export function itemSchema(schema: Schema, index: number): Schema | undefined {
  return schema.prefixItems[index] ?? schema.items;
}
