import { pruneAudit } from "./audit.ts";
import { firstIdAt } from "./ids.ts";
import { advanceBucket } from "./limits.ts";
import { isUnknown, UNSETTLED } from "./operation-record.ts";
import { command, commands, query, type Transaction } from "./procedure.ts";
import { end } from "./settle.ts";
import { sql } from "./sql.ts";

/** How long settled operations, and so their keys, and ended approvals are kept. */
export const KEEP_MS = 7 * 24 * 3_600_000;

const BATCH = 2000;

/** Removes one batch of what is past keeping, and tells whether there may be more. Nothing unsettled ever goes. */
async function prune(tx: Transaction, { auditRetentionMs }: { readonly auditRetentionMs?: number }): Promise<boolean> {
  await tx.lock(["prune"]);
  const before = tx.now - KEEP_MS;
  const removed = [
    // Ids sort by time, which spares an index on the time itself.
    await tx.run(sql`
      DELETE FROM operations WHERE id IN (
        SELECT id FROM operations WHERE id < ${firstIdAt("op", before)} AND updated_at < ${before} AND NOT (${UNSETTLED})
         LIMIT ${BATCH})`),
    await tx.run(sql`
      DELETE FROM approvals WHERE id IN (
        SELECT id FROM approvals WHERE expires_at < ${before}
           AND id NOT IN (SELECT approval_id FROM operations WHERE ${UNSETTLED} AND approval_id IS NOT NULL)
         LIMIT ${BATCH})`),
    auditRetentionMs === undefined ? 0 : await pruneAudit(tx, tx.now - auditRetentionMs),
  ];
  return removed.some((count) => count >= BATCH);
}

export const upkeepProcedures = {
  prune: command(prune),

  /** Clears the limits and workflow states that have lapsed and that no call has touched since. */
  clearLapsed: command(async (tx, _: void) => {
    const buckets = await tx.rows<{ bucket: string }>(
      sql`SELECT DISTINCT bucket FROM limit_charges WHERE lapses_at <= ${tx.now} LIMIT 200`,
    );
    await tx.lock(buckets.map(({ bucket }) => bucket));
    for (const { bucket } of buckets) await advanceBucket(tx, bucket);
    await tx.run(sql`DELETE FROM workflow_states WHERE lapses_at <= ${tx.now} AND holder IS NULL`);
  }),

  /** The operations that need looking after: their lease has ended, or `reconcile` may settle them. */
  listStranded: query(async (db, _: void) => ({
    now: db.now,
    operations: await db.rows<{ id: string; state: string }>(sql`
      SELECT id, state FROM operations
       WHERE ${isUnknown(db.now)} AND (state <> 'unknown' OR context IS NOT NULL)`),
  })),

  /** Writes down that a lease has ended. */
  markUnknown: commands((tx, ids: readonly string[]) => {
    const condition = sql`state <> 'unknown' AND ${isUnknown(tx.now)}`;
    const ending = { state: "unknown", reason: "its lease ended without an answer" } as const;
    return end(
      tx,
      ids.map((id) => ({ id, condition, ending })),
    );
  }),
};
