import * as z from "zod/mini";
import { member } from "../json/value.ts";
import { checkShape } from "../text/check-shape.ts";
import { InputError } from "../text/problem.ts";
import { readYamlFile } from "../text/yaml-file.ts";
import { RUN_FORMAT, SCORE_NAMES, type CaseResult, type Configuration, type Run } from "./run.ts";
import { historyOf, runFile } from "./store.ts";

const text = z.string();
const tally = z.object({ hits: z.int().check(z.gte(0)), of: z.int().check(z.gte(0)) });

/** What a comparison reads of an earlier run. */
const baselineShape = z.object({
  id: text,
  startedAt: text,
  verdict: z.object({ status: text }),
  configuration: z.object({
    mode: z.enum(["model", "ranking"]),
    model: text,
    endpoint: z.optional(text),
    answeredBy: z.optional(z.array(text)),
    settings: z.record(text, z.number()),
    prompt: z.optional(text),
    suite: z.object({ name: text, file: text, digest: text }),
    menu: z.object({
      servers: z.array(z.object({ name: text, version: z.optional(text), protocolVersion: z.optional(text) })),
      digest: text,
      tools: z.array(z.object({ name: text, description: text, schema: text })),
    }),
    pinlatch: text,
    fingerprint: text,
  }),
  cases: z.array(
    z.object({ id: text, digest: text, passed: tally, scores: z.partialRecord(z.enum(SCORE_NAMES), tally) }),
  ),
});

export interface Baseline extends Pick<Run, "id" | "startedAt" | "configuration"> {
  readonly cases: readonly Pick<CaseResult, "id" | "digest" | "passed" | "scores">[];
}

/** Reads a saved run to compare with. `last` stands for a run of the same suite that `folder` keeps. */
export function readBaseline(name: string, folder: string | undefined, configuration: Configuration): Baseline {
  const file = name === "last" ? lastRun(folder, configuration) : name;
  const fail = (cause: string, fix: string): never => {
    throw new InputError({ at: { file }, code: "bad_baseline", cause, fix });
  };
  const source = readYamlFile(file);
  if (member(source.value, "format") !== RUN_FORMAT) {
    fail("this is no run of pinlatch eval.", "make one with --save FILE.");
  }
  const baseline = checkShape(source, baselineShape);
  if (baseline.configuration.mode !== configuration.mode) {
    fail("a ranking and a model's choices cannot be compared.", "run both offline, or both with a model.");
  }
  if (baseline.verdict.status === "incomplete") fail("this run is incomplete.", "finish it, and save it again.");
  return baseline;
}

/** The newest run that passed, if any did. Against a failed one, the same drop would pass on the second try. */
function lastRun(folder: string | undefined, configuration: Configuration): string {
  const history = folder === undefined ? [] : historyOf(folder, configuration);
  const last = history.find(({ verdict }) => verdict.status === "passed") ?? history[0];
  if (folder !== undefined && last) return runFile(folder, last.id);
  throw new InputError({
    code: "bad_baseline",
    cause: "no earlier run of this suite is kept.",
    fix: "run it once without --baseline.",
  });
}
