import { InvalidArgumentError } from "commander";
import { parseJson } from "../../json/json-text.ts";
import { isObject, type JsonObject } from "../../json/value.ts";
import { DURATION, durationMs } from "../../policy/config/duration.ts";
import { messageOf } from "../../text/problem.ts";

const MAX_KEY_LIFE_MS = durationMs("3650d");

/** `a,b`, `"a b"` and a repeated option all give two. */
export function parseScopes(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];
}

/** A role may hold a space. */
export function parseRoles(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((role) => role.trim() || [])];
}

export function parseClaims(text: string): JsonObject {
  try {
    const value = parseJson(text);
    if (!isObject(value)) throw new Error("it is not an object");
    return value;
  } catch (error) {
    throw new InvalidArgumentError(`Write it as '{"customer": "c1"}': ${messageOf(error)}.`);
  }
}

export function parseLifetime(text: string): string {
  if (text === "never" || (DURATION.test(text) && durationMs(text) > 0 && durationMs(text) <= MAX_KEY_LIFE_MS)) {
    return text;
  }
  throw new InvalidArgumentError("It must be never, or a duration such as 12h or 30d, up to 3650d.");
}
