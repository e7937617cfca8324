import { ANY_STATE, asOf, isUnknown, UNSETTLED, type Operation, type OperationState } from "./operation-record.ts";
import { command, query, type Reader } from "./procedure.ts";
import { all, among, sql, storable } from "./sql.ts";

/** Whose calls of which tool. */
type CallerAndTool = Pick<Operation, "realm" | "caller" | "server" | "tool">;

/** An operation without what is large or secret. */
export type OperationSummary = Omit<
  Operation,
  "identity" | "call_digest" | "context" | "owner" | "request_state" | "answer" | "holds"
>;

const SUMMARY = sql`seq, id, key_kind, realm, caller, toolbox, version, server, deployment, tool, contract, replay,
  arguments, arguments_digest, injected_key, approval_id, state, lease_until, dispatches, delivered, settled_by, reason,
  created_at, updated_at`;

async function operationById(db: Reader, id: string): Promise<Operation | undefined> {
  const row = await db.row<Operation>(sql`SELECT * FROM operations WHERE id = ${storable(id)}`);
  return row && asOf(row, db.now);
}

/** Whether a later write to its tool has gone out. It reads all later operations, so ask only of a recent one. */
async function superseded(db: Reader, id: string): Promise<boolean> {
  const later = await db.row(sql`
    SELECT 1 FROM operations AS lost, operations AS later
     WHERE lost.id = ${id} AND later.seq > lost.seq AND later.state <> 'unsent'
       AND later.realm = lost.realm AND later.server = lost.server AND later.tool = lost.tool LIMIT 1`);
  return later !== undefined;
}

export interface OperationFilter extends Partial<CallerAndTool> {
  readonly state?: OperationState;
  /** Only those older than this `seq`. */
  readonly before?: number;
  readonly limit: number;
}

async function listOperations(db: Reader, filter: OperationFilter): Promise<OperationSummary[]> {
  const { realm, caller, server, tool, state, before, limit } = filter;
  const leased = state === "running" || state === "awaiting_input";
  const unsettled = leased || state === "unknown";
  const conditions = all(
    !unsettled && ANY_STATE,
    realm !== undefined && sql`realm = ${realm}`,
    caller !== undefined && sql`caller = ${caller}`,
    server !== undefined && sql`server = ${server}`,
    tool !== undefined && sql`tool = ${tool}`,
    before !== undefined && sql`seq < ${before}`,
    state === "unknown" ? isUnknown(db.now) : state !== undefined && sql`state = ${state}`,
    leased && sql`${UNSETTLED} AND lease_until > ${db.now}`,
  );
  // `+ 0` stops the planner from walking the whole table in order, where the small index of unsettled ones serves.
  const order = unsettled ? sql`seq + 0` : sql`seq`;
  const rows = await db.rows<OperationSummary>(
    sql`SELECT ${SUMMARY} FROM operations WHERE ${conditions} ORDER BY ${order} DESC LIMIT ${limit}`,
  );
  return rows.map((row) => asOf(row, db.now));
}

export const operationProcedures = {
  getOperation: query(operationById),
  isSuperseded: query(superseded),
  /** Newest first. */
  listOperations: query(listOperations),

  /** Whether this call is the first to take the stored answer. */
  deliver: command(async (tx, id: string) => {
    return (await tx.run(sql`UPDATE operations SET delivered = 1 WHERE id = ${id} AND delivered = 0`)) === 1;
  }),

  /** Of these approvals and operations, the ones that are still worth waiting for. */
  stillOpen: query(async (db, ids: readonly string[]) => {
    const rows = await db.rows<{ id: string }>(sql`
      SELECT id FROM approvals WHERE id ${among(ids)} AND state = 'pending' AND expires_at > ${db.now} UNION ALL
      SELECT id FROM operations
       WHERE id ${among(ids)} AND lease_until > ${db.now}`);
    return rows.map((row) => row.id);
  }),
};
