// The commit after a send: what became of the call, and so of its approval, its charges and its transitions.
import { restoreApproval } from "./approvals.ts";
import type { AuditEntry } from "./audit-record.ts";
import { bucketsOf, charge, refund, type Charge, type ChargeKind } from "./limits.ts";
import { isUnknown, UNSETTLED, type Operation, type OperationState } from "./operation-record.ts";
import { command, commands, type Transaction } from "./procedure.ts";
import { all, among, sql, storable, type Sql } from "./sql.ts";
import { keep, moveNow, release, subjectsOf, type Move } from "./workflows.ts";

export interface Ending {
  readonly state: Exclude<OperationState, "running">;
  readonly answer?: string;
  readonly delivered?: boolean;
  /** The tool's named error. */
  readonly code?: string;
  readonly reason?: string;
  readonly micros?: number;
  readonly resends?: number;
  /** Transitions that could not be claimed beforehand. */
  readonly moves?: readonly Move[];
  /** With `awaiting_input`: the token that continues it, the server's own state, and how long to wait. */
  readonly round?: { readonly token: string; readonly requestState: string | null; readonly waitMs: number };
}

const REFUNDS: Record<Ending["state"], readonly ChargeKind[]> = {
  awaiting_input: [],
  succeeded: ["concurrent"],
  unknown: ["concurrent"],
  failed: ["concurrent", "spend"],
  not_done: ["concurrent", "spend"],
  unsent: ["concurrent", "spend", "calls"],
};

interface End {
  readonly id: string;
  readonly ending: Ending;
  /** What the operation must meet for it. */
  readonly condition: Sql;
  /** Whoever settled one that was unknown. */
  readonly by?: string;
}

/** A transition is kept on success, released on failure, and held while the outcome is open. */
async function letGo(tx: Transaction, ends: readonly Pick<End, "id" | "ending">[]): Promise<void> {
  const holders = ends.map(({ id }) => id);
  const held = await Promise.all([bucketsOf(tx, holders), subjectsOf(tx, holders)]);
  const moved = ends.flatMap(({ ending }) => ending.moves ?? []);
  await tx.lock([...held.flat(), ...moved.map(({ subject }) => subject)]);
  for (const { id, ending } of ends) {
    const { state, moves = [] } = ending;
    await refund(tx, id, REFUNDS[state]);
    if (state === "succeeded") await keep(tx, id);
    else if (state !== "unknown" && state !== "awaiting_input") await release(tx, id);
    await moveNow(tx, id, moves);
  }
}

function update({ id, ending, condition, by }: End, now: number): Sql {
  const { state, round } = ending;
  const reason = ending.reason === undefined ? null : storable(ending.reason);
  const leaseUntil = round ? now + round.waitMs : state === "unknown" ? 0 : null;
  return sql`
    UPDATE operations
       SET state = ${state}, answer = ${ending.answer ?? null}, delivered = ${ending.delivered ? 1 : 0},
           settled_by = ${by ?? null}, reason = ${reason}, updated_at = ${now}, lease_until = ${leaseUntil},
           owner = coalesce(${round?.token ?? null}, owner), request_state = ${round?.requestState ?? null},
           context = CASE WHEN ${leaseUntil === null ? 1 : 0} = 0 THEN context END
     WHERE id = ${id} AND ${condition}`;
}

type Ended = Pick<Operation, "id" | "caller" | "toolbox" | "version" | "server" | "tool" | "approval_id" | "holds">;

function outcomeEntry(
  { ending, by }: End,
  { id, caller, toolbox, version, server, tool, approval_id }: Ended,
): AuditEntry {
  const { state, code, micros, reason } = ending;
  const resends = ending.resends || undefined;
  const details = (by ?? reason ?? resends) === undefined ? null : JSON.stringify({ by, reason, resends });
  return {
    kind: "outcome",
    caller,
    toolbox,
    version,
    server,
    tool,
    code,
    outcome: state,
    operation_id: id,
    approval_id,
    micros,
    details,
  };
}

/** Ends each operation that meets its condition, and tells which did. */
export async function end(tx: Transaction, ends: readonly End[]): Promise<boolean[]> {
  // Two groups that took the same rows in another order would deadlock.
  const ordered = ends.toSorted((a, b) => (a.id < b.id ? -1 : Number(a.id > b.id)));
  // RETURNING would cost SQLite more than the last statement does.
  const [changed, rows] = await Promise.all([
    Promise.all(ordered.map((one) => tx.run(update(one, tx.now)))),
    tx.rows<Ended>(sql`
      SELECT id, caller, toolbox, version, server, tool, approval_id, holds FROM operations
       WHERE id ${among(ends.map(({ id }) => id))}`),
  ]);
  const byId = new Map(rows.map((row) => [row.id, row]));
  const ended = new Set(ordered.filter((_, index) => changed[index] === 1));
  const holding: End[] = [];
  const unspent: [approvalId: string, operationId: string][] = [];
  for (const one of ends) {
    if (!ended.has(one)) continue;
    const row = byId.get(one.id) as Ended;
    if (row.holds === 1 || one.ending.moves?.length) holding.push(one);
    if (one.ending.state === "unsent" && row.approval_id !== null) unspent.push([row.approval_id, one.id]);
    tx.audit(outcomeEntry(one, row));
  }
  if (holding.length > 0) await letGo(tx, holding);
  for (const [approvalId, id] of unspent) await restoreApproval(tx, approvalId, id);
  return ends.map((one) => ended.has(one));
}

async function endOne(tx: Transaction, one: End): Promise<boolean> {
  return (await end(tx, [one])).includes(true);
}

export interface OwnersEnding {
  readonly id: string;
  readonly owner: string;
  readonly ending: Ending;
  /** The answer came after the call had given up on it. */
  readonly late?: boolean;
  /** The identity that it was sent under. A newer attempt may have it by now. */
  readonly identity?: string | null;
  /** What its claim held. */
  readonly claimed?: { readonly moves: readonly Move[]; readonly charges: readonly Charge[] };
}

const LATE = "late answer";

export interface Settlement {
  readonly id: string;
  readonly ending: Ending;
  /** A principal, or `reconcile`. */
  readonly by: string;
  /** The owner that it had when it was looked into. If it has been sent again since, the finding is stale. */
  readonly owner?: string;
}

/** Retries must find this success, and not a newer attempt that may come to nothing. */
async function reclaimIdentity(tx: Transaction, id: string, identity: string): Promise<void> {
  await tx.run(sql`UPDATE operations SET identity = NULL WHERE identity = ${identity} AND state <> 'succeeded'`);
  await tx.run(sql`
    UPDATE operations SET identity = ${identity}
     WHERE id = ${id} AND NOT EXISTS (SELECT 1 FROM operations WHERE identity = ${identity})`);
}

/** The server's word that a write happened outranks a finding that it did not, and takes back what that released. */
async function overrule(tx: Transaction, { id, identity, ending, claimed }: OwnersEnding): Promise<boolean> {
  if (ending.state !== "succeeded") return false;
  const moves = [...(claimed?.moves ?? []), ...(ending.moves ?? [])];
  const spend = claimed?.charges.filter(({ kind }) => kind === "spend") ?? [];
  // Before the row, as a claim takes them.
  const names = [...spend.map(({ bucket }) => bucket), ...moves.map(({ subject }) => subject)];
  await tx.lock(identity ? [identity, ...names] : names);
  const condition = sql`state IN ('not_done', 'failed')`;
  if (!(await endOne(tx, { id, condition, ending: { ...ending, moves }, by: LATE }))) return false;
  await charge(tx, id, spend);
  if (identity) await reclaimIdentity(tx, id, identity);
  return true;
}

/** By the calls that ran them, past their leases too. A success ends it whoever has it now; an error is only its own. */
async function finishWrites(tx: Transaction, inputs: readonly OwnersEnding[]): Promise<boolean[]> {
  const ends = inputs.map(({ id, owner, ending, late }) => {
    const condition = ending.state === "succeeded" ? UNSETTLED : sql`${UNSETTLED} AND owner = ${owner}`;
    return { id, ending, condition, by: late ? LATE : undefined };
  });
  const ended = await end(tx, ends);
  for (const [index, input] of inputs.entries()) ended[index] ||= await overrule(tx, input);
  return ended;
}

export interface ReadEnding extends Pick<End, "id" | "ending"> {
  /** The approval that it spent, and that is to hold again. */
  readonly restores?: string;
}

async function finishReads(tx: Transaction, reads: readonly ReadEnding[]): Promise<undefined[]> {
  await letGo(tx, reads);
  for (const { id, restores } of reads) if (restores !== undefined) await restoreApproval(tx, restores, id);
  return reads.map(() => undefined);
}

export const settleProcedures = {
  finishWrite: commands(finishWrites),

  settleUnknown: command((tx, { id, ending, by, owner }: Settlement) =>
    endOne(tx, { id, ending, by, condition: all(isUnknown(tx.now), owner !== undefined && sql`owner = ${owner}`) }),
  ),

  finishRead: commands(finishReads),
};
