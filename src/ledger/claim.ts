// The commit before a send. Whatever it grants is durable before the server hears of the call.
import { spendApproval } from "./approvals.ts";
import type { AuditEntry } from "./audit-record.ts";
import { inquire, overtaker, type Findings, type Sighting } from "./inquiry.ts";
import { charge, findExceeded, type Charge, type Exceeded } from "./limits.ts";
import { isUnknown, type Operation } from "./operation-record.ts";
import { command, commands, insert, type Transaction } from "./procedure.ts";
import { among, sql, UNLESS_BUSY } from "./sql.ts";
import { findBlocked, hold, type Blocked, type Move } from "./workflows.ts";

export interface NewWrite extends Sighting, Pick<Operation, "replay" | "context" | "injected_key" | "owner"> {
  /** The inquiry has not been made yet, and the claim holds only if it would have found nothing. */
  readonly unasked: boolean;
  readonly leaseMs: number;
  readonly entry: AuditEntry;
}

export interface Claim {
  /** The operation's id. A read has one too, to hold its charges. */
  readonly id: string;
  /** Absent for a read. */
  readonly write?: NewWrite;
  readonly approvalId?: string;
  readonly charges: readonly Charge[];
  readonly moves: readonly Move[];
}

export type Denial =
  | { readonly kind: "overtaken"; readonly operationId: string }
  | { readonly kind: "known" }
  | { readonly kind: "approval_gone" }
  | ({ readonly kind: "blocked" } & Blocked)
  | ({ readonly kind: "exceeded" } & Exceeded);

/** Takes up an operation again: after its outcome was lost, or with the input that it waited for. */
export interface Resumption {
  readonly seen: Pick<Operation, "id" | "state" | "owner">;
  readonly owner: string;
  readonly leaseMs: number;
  readonly charges: readonly Charge[];
  readonly entry: AuditEntry;
}

type NewOperation = { readonly [Column in keyof Operation]?: Operation[Column] | null };

function rowOf({ id, approvalId, charges, moves }: Claim, write: NewWrite, now: number): NewOperation {
  const { inquiry, entry } = write;
  return {
    id,
    identity: inquiry.identity,
    key_kind: inquiry.key_kind,
    realm: inquiry.realm,
    caller: inquiry.caller,
    toolbox: entry.toolbox,
    version: entry.version,
    server: inquiry.server,
    deployment: entry.deployment,
    tool: inquiry.tool,
    contract: entry.contract,
    replay: write.replay,
    arguments: entry.arguments,
    arguments_digest: inquiry.arguments_digest,
    call_digest: inquiry.call_digest,
    context: write.context,
    injected_key: write.injected_key,
    approval_id: approvalId,
    holds: charges.length + moves.length > 0 ? 1 : 0,
    owner: write.owner,
    lease_until: now + write.leaseMs,
    created_at: now,
    updated_at: now,
  };
}

/** The approval is among them, or two groups could each hold an approval's row and wait for the other's. */
function namesToLock({ write, approvalId, charges, moves }: Claim): string[] {
  const names = [...charges.map(({ bucket }) => bucket), ...moves.map(({ subject }) => subject)];
  if (write?.inquiry.identity) names.push(write.inquiry.identity);
  if (approvalId !== undefined) names.push(approvalId);
  return names;
}

/** Whether the ledger has moved on from what the call took it to be. */
function outdated(write: NewWrite, found: Findings): Denial | undefined {
  const other = overtaker(write, found);
  // A call that never looked has lost no race to an operation that had ended.
  if (other && (!write.unasked || other.state === "running")) return { kind: "overtaken", operationId: other.id };
  const known = write.unasked && (other || found.approval || found.keyTaken || found.afterUnknown);
  return known ? { kind: "known" } : undefined;
}

/** Takes the approval, the charges and the transitions. It checks before it writes, so a denial leaves nothing to undo. */
async function reserve(tx: Transaction, { id, write, approvalId, charges, moves }: Claim): Promise<Denial | undefined> {
  const blocked = await findBlocked(tx, moves);
  if (blocked) return { kind: "blocked", ...blocked };
  const exceeded = await findExceeded(tx, charges);
  if (exceeded) return { kind: "exceeded", ...exceeded };
  if (approvalId !== undefined && !(await spendApproval(tx, approvalId, id))) return { kind: "approval_gone" };
  await charge(tx, id, charges);
  if (write) await hold(tx, id, moves);
  return undefined;
}

/** Gives nothing for each claim that is granted. */
async function claim(tx: Transaction, claims: readonly Claim[]): Promise<(Denial | undefined)[]> {
  await tx.lock(claims.flatMap(namesToLock));
  const inquiries = claims.map(({ write }) => write?.inquiry).filter((inquiry) => inquiry !== undefined);
  const findings = (await inquire(tx, inquiries)).values();
  const granted = new Map<string | null, string>();
  const denials: (Denial | undefined)[] = [];
  const rows: NewOperation[] = [];
  for (const one of claims) {
    const { id, write, approvalId, charges, moves } = one;
    let denial = write && outdated(write, findings.next().value as Findings);
    const twin = write?.inquiry.identity && granted.get(write.inquiry.identity);
    if (twin) denial = { kind: "overtaken", operationId: twin };
    if (approvalId !== undefined || charges.length + moves.length > 0) denial ??= await reserve(tx, one);
    denials.push(denial);
    if (denial || !write) continue;
    if (write.seen) await tx.run(sql`UPDATE operations SET identity = NULL WHERE id = ${write.seen.id}`);
    granted.set(write.inquiry.identity, id);
    rows.push(rowOf(one, write, tx.now));
    tx.audit(write.entry);
  }
  await insert(tx, "operations", rows);
  return denials;
}

/** A commit may still be on its way when its connection has broken. It keeps its locks until it has ended. */
async function outwait(tx: Transaction, claims: readonly Claim[]): Promise<undefined[]> {
  await tx.lock(claims.flatMap(namesToLock));
  return claims.map(() => undefined);
}

/** The owner changes, so of two racing calls one wins, and a round's token works once. */
async function resume(
  tx: Transaction,
  { seen, owner, leaseMs, charges, entry }: Resumption,
): Promise<boolean | Exceeded> {
  await tx.lock(charges.map(({ bucket }) => bucket));
  const exceeded = await findExceeded(tx, charges);
  if (exceeded) return exceeded;
  const asSeen =
    seen.state === "unknown" ? isUnknown(tx.now) : sql`state = 'awaiting_input' AND lease_until > ${tx.now}`;
  const changed = await tx.run(sql`
    UPDATE operations
       SET state = 'running', owner = ${owner}, lease_until = ${tx.now + leaseMs}, updated_at = ${tx.now},
           holds = CASE WHEN ${charges.length} > 0 THEN 1 ELSE holds END, dispatches = dispatches + 1,
           request_state = NULL, answer = NULL
     WHERE id = ${seen.id} AND owner = ${seen.owner} AND ${asSeen}`);
  if (changed === 0) return false;
  await charge(tx, seen.id, charges);
  tx.audit(entry);
  return true;
}

export interface Lease extends Pick<Operation, "id" | "owner"> {
  readonly leaseMs: number;
}

/** One that has ended stays ended: others may have acted on that. One that is being settled needs no renewal. */
async function renewLeases(tx: Transaction, leases: readonly Lease[]): Promise<boolean[]> {
  const leaseMs = Math.max(...leases.map((lease) => lease.leaseMs));
  const rows = await tx.rows<{ owner: string }>(sql`
    UPDATE operations SET lease_until = ${tx.now + leaseMs} WHERE seq IN (
      SELECT seq FROM operations
       WHERE id ${among(leases.map(({ id }) => id))} AND owner ${among(leases.map(({ owner }) => owner))}
         AND state = 'running' AND lease_until > ${tx.now} ${UNLESS_BUSY})
    RETURNING owner`);
  const renewed = new Set(rows.map(({ owner }) => owner));
  return leases.map(({ owner }) => renewed.has(owner));
}

export const claimProcedures = {
  claim: commands(claim),
  outwaitClaim: commands(outwait),
  resume: command(resume),
  renewLease: commands(renewLeases),
};
