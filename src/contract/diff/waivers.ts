import * as z from "zod/mini";
import { checkShape } from "../../text/check-shape.ts";
import type { Place } from "../../text/problem.ts";
import { readYamlFile } from "../../text/yaml-file.ts";
import { groupChanges, type Change } from "./change.ts";

interface Waiver {
  /** Of one change, or of one finding. */
  readonly id: string;
  readonly reason: string;
  readonly at: Place;
}

const WAIVERS = z.nullable(
  z.strictObject({
    waivers: z.nullable(
      z.array(
        z.strictObject({
          id: z
            .string()
            .check(z.trim(), z.toLowerCase(), z.regex(/^c[0-9a-f]{12}$/, "must be an id that `pinlatch diff` printed")),
          reason: z.string().check(z.regex(/\S/, "must say why the change is acceptable")),
        }),
      ),
    ),
  }),
);

export function readWaivers(file: string): Waiver[] {
  const source = readYamlFile(file);
  const waivers = checkShape(source, WAIVERS)?.waivers ?? [];
  return waivers.map(({ id, reason }, index) => ({
    id,
    reason: reason.trim(),
    at: source.placeOf(["waivers", index]),
  }));
}

/** Marks the covered changes with their reasons. `unused` are the waivers that cover nothing here. */
export function applyWaivers(
  changes: readonly Change[],
  waivers: readonly Waiver[],
): { changes: Change[]; unused: Waiver[] } {
  const reasons = new Map(waivers.map(({ id, reason }) => [id, reason]));
  const findingIds = new Map(
    groupChanges(changes).flatMap(({ id, changes: alike }) => alike.map((one) => [one, id] as const)),
  );
  const known = new Set([...findingIds].flatMap(([change, id]) => [change.id, id]));
  return {
    changes: changes.map((change) => {
      const waived = reasons.get(change.id) ?? reasons.get(findingIds.get(change) ?? "");
      return waived === undefined ? change : { ...change, waived };
    }),
    unused: waivers.filter(({ id }) => !known.has(id)),
  };
}
