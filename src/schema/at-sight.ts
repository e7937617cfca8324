// Most fields of a long list ask only for a type. Knowing that once for each schema halves the cost of a check.
import type { Json } from "../json/value.ts";
import { allowsType } from "./assertions.ts";
import { hasBranches, type Free, type Schema, type TypeName } from "./schema.ts";

function freeTypes(schema: Schema): Free {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, minProperties, maxProperties } = schema;
  const plain = !schema.values && schema.format === undefined && !hasBranches(schema);
  const allows = (type: TypeName): boolean => plain && allowsType(schema, type);
  const unbounded = (minimum ?? maximum ?? exclusiveMinimum ?? exclusiveMaximum ?? multipleOf) === undefined;
  return {
    string: allows("string") && schema.minLength === 0 && schema.maxLength === Infinity && !schema.pattern,
    integer: allows("integer") && unbounded,
    number: allows("number") && unbounded,
    boolean: allows("boolean"),
    object: allows("object") && minProperties === 0 && maxProperties === Infinity && !schema.unevaluatedProperties,
  };
}

/** True for a scalar that fits by its type alone. False says nothing. */
export function fitsAtSight(schema: Schema, value: Json): boolean {
  const free = (schema.free ??= freeTypes(schema));
  if (typeof value === "string") return free.string;
  if (typeof value === "number") return free.number || (free.integer && Number.isInteger(value));
  return typeof value === "boolean" && free.boolean;
}

/** Whether an object fits as soon as its members do. */
export function asksOnlyOfMembers(schema: Schema): boolean {
  return (schema.free ??= freeTypes(schema)).object;
}
