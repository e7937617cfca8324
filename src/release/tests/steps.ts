// Running the steps of a test, and holding each to what it expects.
import { mapScalars, member, type Json, type JsonObject } from "../../json/value.ts";
import { stringify } from "../../json/write.ts";
import { listOf } from "../../policy/config/parts.ts";
import { fail, Stop } from "./case.ts";
import { differences, firstFew, masked, misfits, shown } from "./compare.ts";
import { describe, type Seen } from "./seen.ts";
import type { Request, Session } from "./session.ts";
import type { Placed } from "./test-file.ts";
import type { Step, Watch } from "./test-shape.ts";

/** Takes the result of the step at this index, as it is to be kept or compared. */
type Snapshotter = (index: number, value: Json) => void;

export async function runSteps(
  session: Session,
  steps: readonly Placed<Step>[],
  snapshot?: Snapshotter,
): Promise<void> {
  for (const [index, step] of steps.entries()) {
    try {
      const value = await runStep(session, step);
      if (step.snapshot) snapshot?.(index, steady(session, value, step.snapshot));
      if (step.save !== undefined) session.variables[step.save] = value;
    } catch (error) {
      if (error instanceof Stop) error.at ??= step.at;
      throw error;
    }
  }
}

async function runStep(session: Session, step: Step): Promise<Json> {
  const { call, key, refused, watch } = step;
  if (refused === undefined) session.tool(call);
  const awaited = (typeof refused === "object" ? refused.code : refused) === "APPROVAL_PENDING";
  const request = {
    ...session.request(step),
    key: key === undefined ? undefined : session.fill(key),
    approval: step.approval ?? (awaited ? "none" : undefined),
    doomed: refused !== undefined,
  };
  const before = watch && (await look(session, watch, step.as));
  const seen = await session.send(request);
  expectOutcome(step, seen);

  const known = { args: request.args, result: seen.value };
  expectValue(session, { expected: step.result, checks: step.check }, known, "result");
  if (watch) expectEffect(session, watch, { ...known, before, after: await look(session, watch, step.as) });
  await expectSameAgain(session, request, seen);
  return seen.value;
}

function expectOutcome({ call, refused, error, replayed }: Step, seen: Seen): void {
  if (refused !== undefined) {
    const wanted = typeof refused === "string" ? { code: refused } : refused;
    if (seen.kind !== "refused" || misfits(wanted, { ...seen.value, step: seen.step }, []).length > 0) {
      const about =
        seen.kind === "refused" && typeof seen.value.field === "string" ? ` (field ${seen.value.field})` : "";
      fail(`expected the refusal ${shown(refused)}, but ${call} ${describe(seen)}${about}`);
    }
  } else if (error !== undefined) {
    if (seen.kind !== "error" || (error !== true && !isNamed(seen, error))) {
      fail(
        `expected ${error === true ? "an error" : `the error ${error}`} from the server, but ${call} ${describe(seen)}`,
      );
    }
  } else if (seen.kind !== "result") fail(`${call} ${describe(seen)}`);
  if (replayed !== undefined && "replayed" in seen && seen.replayed !== replayed) {
    fail(replayed ? `${call} ran, and was to be a replay` : `${call} was a replay, and was to run`);
  }
}

/** By the contract's name for it, else by its `code`, else by a word of its text. */
function isNamed({ name, value }: Extract<Seen, { kind: "error" }>, wanted: string): boolean {
  const code = name ?? member(value, "code");
  if (typeof code === "string") return code === wanted;
  const words = stringify(value).split(/[^\w-]+/);
  return words.includes(wanted);
}

interface Expectation {
  readonly expected: Json | undefined;
  readonly checks: string | string[] | undefined;
}

function expectValue(session: Session, { expected, checks }: Expectation, known: JsonObject, name: string): void {
  const wrong = expected === undefined ? [] : misfits(session.fill(expected, known), known[name], [name]);
  if (wrong.length > 0) fail(firstFew(wrong));
  const variables = { ...session.variables, ...known };
  const untrue = listOf(checks).find((source) => !session.file.formulas.holds(source, variables));
  if (untrue !== undefined) fail(`${untrue} is false, where ${name} is ${shown(known[name])}`);
}

function expectEffect(session: Session, watch: Watch, known: JsonObject): void {
  expectValue(session, { expected: watch.after, checks: watch.check }, known, "after");
  const changes = watch.unchanged ? changesSeen(watch, known.before, known.after) : [];
  if (changes.length > 0) fail(`the call was to change nothing, but ${firstFew(changes)}`);
}

/** Reads the state that a call may change. An error is a state too, such as "not found". */
export async function look(session: Session, watch: Watch, as: string | undefined): Promise<Json> {
  if (session.tool(watch.call).policy.effect !== "read") fail(`${watch.call} is a write, and a watch must only read`);
  const seen = await session.send(session.request({ as, ...watch }));
  return seen.kind === "refused" ? fail(`the watch ${watch.call} ${describe(seen)}`) : seen.value;
}

export function changesSeen({ call, mask }: Watch, before: Json = null, after: Json = null): string[] {
  return differences(masked(before, mask), masked(after, mask), [call]);
}

/** A read that is declared deterministic is made twice, wherever it is made. */
export async function expectSameAgain(session: Session, request: Request, seen: Seen): Promise<void> {
  if (seen.kind !== "result") return;
  const { deterministic, effect } = session.tool(request.name).policy;
  if (deterministic && effect === "read") expectSame(request.name, seen, await session.send(request));
}

export function expectSame(tool: string, first: Seen, second: Seen): void {
  const changes = differences(first.value, second.value, ["result"]);
  if (changes.length > 0) fail(`${tool} is declared deterministic, but answered differently: ${firstFew(changes)}`);
}

/** A result without what differs from run to run. */
function steady({ unique }: Session, value: Json, how: NonNullable<Step["snapshot"]>): Json {
  const hidden = masked(value, how === true ? [] : how.mask);
  return mapScalars(hidden, (scalar) => (typeof scalar === "string" ? scalar.replaceAll(unique, "<unique>") : scalar));
}
