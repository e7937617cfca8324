import type { Json } from "../json/value.ts";

/** The least severe first. */
export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;

/** Higher is more severe. What is no level is above them all, so asking for it brings nothing. */
export function severity(level: Json | undefined): number {
  const index = LOG_LEVELS.findIndex((known) => known === level);
  return index < 0 ? Infinity : index;
}

/** Whether a client that asked for `wanted` hears a message of this level. */
export function isHeard(level: Json | undefined, wanted: Json | undefined): boolean {
  return severity(level) < Infinity && severity(wanted) <= severity(level);
}
