// All that the ledger knows of a call before it runs. Any number of calls take the same few statements.
import { groupBy } from "../text/group.ts";
import { toApproval, type Approval, type ApprovalRow } from "./approval-record.ts";
import { asOf, isUnknown, type Operation } from "./operation-record.ts";
import { queries, type Reader } from "./procedure.ts";
import { among, sql } from "./sql.ts";

export type Inquiry = Pick<
  Operation,
  "identity" | "key_kind" | "realm" | "caller" | "server" | "tool" | "call_digest" | "arguments_digest"
>;

export interface Findings {
  readonly now: number;
  readonly operation?: Operation;
  /** The approval that speaks for this call now: pending, approved or denied, and in date. */
  readonly approval?: Approval;
  /** Its key waits for approval with other arguments. */
  readonly keyTaken?: boolean;
  /** Another call of this caller to this tool has an unknown outcome. */
  readonly afterUnknown?: boolean;
}

/** What a call asked, and the operation that it was told of. Whatever it commits later holds only if that is still so. */
export interface Sighting {
  readonly inquiry: Inquiry;
  readonly seen?: Pick<Operation, "id" | "state">;
}

/** The operation that has appeared or changed since the sighting, if any. */
export function overtaker({ seen }: Sighting, { operation }: Findings): Operation | undefined {
  return operation && (operation.id !== seen?.id || operation.state !== seen.state) ? operation : undefined;
}

function identitiesOf(inquiries: readonly Inquiry[]): string[] {
  return inquiries.map(({ identity }) => identity).filter((identity) => identity !== null);
}

/** Those of the same call or the same key, the one that lasts longest first. */
function openApprovals(db: Reader, inquiries: readonly Inquiry[]): Promise<ApprovalRow[]> {
  // `+ 0` keeps the planner off the index of expiry, which would lead it through every approval that is in date.
  const open = sql`expires_at + 0 > ${db.now} AND (state = 'pending' OR state = 'approved' OR state = 'denied')`;
  const keys = identitiesOf(inquiries.filter(({ key_kind }) => key_kind !== "none"));
  return db.rows(sql`
    SELECT * FROM approvals WHERE call_digest ${among(inquiries.map(({ call_digest }) => call_digest))} AND ${open}
    UNION ALL SELECT * FROM approvals WHERE identity ${among(keys)} AND ${open} ORDER BY expires_at DESC`);
}

function takesKey(approval: ApprovalRow, { identity, caller, arguments_digest }: Inquiry): boolean {
  const sameKey = identity !== null && approval.identity === identity && approval.caller === caller;
  return sameKey && approval.state !== "denied" && approval.arguments_digest !== arguments_digest;
}

/** Of one caller's calls to one tool, those that may be an unknown operation in other words. */
async function followingUnknown(db: Reader, calls: readonly [Inquiry, ...Inquiry[]]): Promise<readonly Inquiry[]> {
  const [{ caller, tool, server, realm }] = calls;
  const unknown = sql`
    operations WHERE caller = ${caller} AND tool = ${tool} AND ${isUnknown(db.now)}
     AND server = ${server} AND realm = ${realm}`;
  if (!(await db.row(sql`SELECT 1 FROM ${unknown} LIMIT 1`))) return [];
  const alike = await db.rows<Pick<Operation, "key_kind" | "arguments_digest">>(sql`
    SELECT DISTINCT key_kind, arguments_digest FROM ${unknown}
       AND arguments_digest ${among(calls.map(({ arguments_digest }) => arguments_digest))}`);
  // A key tells calls apart, but not from the same call sent before the tool's `key` was added, changed or removed.
  const rekeyed = (call: Inquiry, other: (typeof alike)[number]): boolean =>
    other.arguments_digest === call.arguments_digest && (other.key_kind === "business" || call.key_kind === "business");
  return calls.filter((call) => call.key_kind === "none" || alike.some((other) => rekeyed(call, other)));
}

export async function inquire(db: Reader, inquiries: readonly Inquiry[]): Promise<Findings[]> {
  const { now } = db;
  const identified = inquiries.filter(({ identity }) => identity !== null);
  const byTool = groupBy(identified, ({ caller, tool, server, realm }) => `${caller}\n${tool}\n${server}\n${realm}`);
  // Approvals first: if one is spent meanwhile, the next statement finds the operation that spent it.
  const [approvals, rows, ...following] = await Promise.all([
    openApprovals(db, inquiries),
    db.rows<Operation>(sql`SELECT * FROM operations WHERE identity ${among(identitiesOf(inquiries))}`),
    ...Array.from(byTool.values(), (calls) => followingUnknown(db, calls)),
  ]);
  const operations = new Map(rows.map((row) => [row.identity, asOf(row, now)]));
  const afterUnknown = new Set(following.flat());
  return inquiries.map((inquiry) => {
    const approval = approvals.find(({ call_digest }) => call_digest === inquiry.call_digest);
    return {
      now,
      operation: operations.get(inquiry.identity),
      approval: approval && toApproval(approval, now),
      keyTaken: approvals.some((other) => takesKey(other, inquiry)),
      afterUnknown: afterUnknown.has(inquiry),
    };
  });
}

export async function inquireOne(db: Reader, inquiry: Inquiry): Promise<Findings> {
  return (await inquire(db, [inquiry]))[0] as Findings;
}

export const inquiryProcedures = { inquire: queries(inquire) };
