import { LongNumber } from "../../json/value.ts";
import type { Effort } from "../effort.ts";
import { Pattern } from "../pattern.ts";
import { KEYWORDS, Schema } from "../schema.ts";

/** Whether two schemas have the same keywords throughout, whatever their prose and however their references run. */
export function sameKeywords(first: Schema, second: Schema, effort: Effort): boolean {
  const met = new Set<string>();
  function same(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    effort.step();
    if (a instanceof Schema && b instanceof Schema) {
      const pair = `${a.id} ${b.id}`;
      if (met.has(pair)) return true;
      met.add(pair);
      return KEYWORDS.every((keyword) => same(a[keyword], b[keyword]));
    }
    if (a instanceof Pattern && b instanceof Pattern) return a.source === b.source;
    if (a instanceof LongNumber && b instanceof LongNumber) return a.literal === b.literal;
    if (a instanceof Map && b instanceof Map) {
      return a.size === b.size && [...a].every(([key, item]) => b.has(key) && same(item, b.get(key)));
    }
    if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
    return same(new Map(Object.entries(a)), new Map(Object.entries(b)));
  }
  return same(first, second);
}
