// The pieces from which the config's schema is built.
import * as z from "zod/mini";
import { DURATION, durationMs } from "./duration.ts";

/** An optional key, with the text that an editor shows for it. */
export function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  // `z.describe` would add a check, which runs for each key of each tool, present or not.
  z.globalRegistry.add(optional, { description });
  return optional;
}

export function oneOrMany<T extends z.ZodMiniType>(schema: T): z.ZodMiniUnion<readonly [T, z.ZodMiniArray<T>]> {
  return z.union([schema, z.array(schema).check(z.minLength(1))]);
}

export function listOf<T>(value: T | T[] | undefined): T[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export const text = z.string().check(z.minLength(1));
export const texts = z.array(text);
export const someTexts = z.array(text).check(z.minLength(1));
export const flag = z.boolean();
export const count = z.int().check(z.minimum(1));
export const name = z.string().check(z.regex(/^[\w-]{1,64}$/, "must be a name of letters, digits, _ and -"));
export const toolName = z.string().check(z.regex(/^[\w.-]{1,128}$/, "must be 1 to 128 letters, digits, _, - or ."));
export const code = z.string().check(z.regex(/^[A-Z][A-Z\d_]*$/, "must be a name in capitals, such as PO_CLOSED"));
export const headerName = z.string().check(z.regex(/^[\w!#$%&'*+.^`|~-]+$/, "must be the name of an HTTP header"));
export const scopes = z.array(z.string().check(z.regex(/^[!#-[\]-~]+$/, "must be one scope, with no space or quote")));

/** CEL. */
export const expression = text;
/** CEL, where YAML may have read a constant as a number or a truth value. */
export const valueExpression = z.union([text, z.number(), flag]);
/** Text that people often leave unquoted. A fraction needs quotes, since YAML reads 3.10 as 3.1. */
export const word = z.union([z.string(), z.int(), flag]);

const NO_DURATION = "must be a duration with a unit, such as 500ms, 30s, 5m, 1h or 7d";
const duration = z.string(NO_DURATION).check(z.regex(DURATION, NO_DURATION));
export const durationOrZero = z.union([z.literal(0), duration], NO_DURATION);
export const period = duration.check(
  z.refine((given) => !DURATION.test(given) || durationMs(given) > 0, "must be longer than 0"),
);
