// Running totals of the audit, folded in after the fact, so that a chart costs the same whatever the audit's size.
import type { AuditRecord } from "../audit-record.ts";
import { command, query, type Reader, type Transaction } from "../procedure.ts";
import { insertion, sql } from "../sql.ts";

export const COUNT_TABLES = `
  CREATE TABLE activity_counts (
    period TEXT NOT NULL, bucket BIGINT NOT NULL, metric TEXT NOT NULL, count BIGINT NOT NULL,
    PRIMARY KEY (period, bucket, metric)
  );
  CREATE TABLE activity_hours (start_at BIGINT PRIMARY KEY, first_id BIGINT NOT NULL, last_id BIGINT NOT NULL);
  CREATE TABLE activity_folded (id BIGINT NOT NULL);
  INSERT INTO activity_folded VALUES (0);`;

export const HOUR_MS = 3_600_000;

/** The charts: how wide a bucket is, and how many of them are kept. */
export const PERIODS = {
  hour: { bucketMs: 60_000, buckets: 60 },
  day: { bucketMs: HOUR_MS, buckets: 24 },
  week: { bucketMs: 6 * HOUR_MS, buckets: 28 },
  month: { bucketMs: 24 * HOUR_MS, buckets: 30 },
} as const;

export type Period = keyof typeof PERIODS;

/** Durations are counted in bins that grow by a fourth root of two, so a percentile is within 9% of the truth. */
export const BINS_PER_DOUBLING = 4;

/** Small enough that a call which queues behind it on SQLite does not notice. */
const BATCH = 2000;
/** On PostgreSQL a missing id may belong to a transaction that is still open. None stays open this long. */
const GAP_MS = 30_000;

export interface Count {
  readonly bucket: number;
  /** `calls:passed`, `calls:refused`, `calls:held`, `step:NAME` or `time:BIN`. */
  readonly metric: string;
  readonly count: number;
}

type Folded = Pick<AuditRecord, "id" | "at" | "kind" | "outcome" | "step" | "code" | "micros">;
type Hour = Record<"start_at" | "first_id" | "last_id", number>;

export function startOf(time: number, widthMs: number): number {
  return time - (time % widthMs);
}

function firstBucket(period: Period, now: number): number {
  const { bucketMs, buckets } = PERIODS[period];
  return startOf(now, bucketMs) - (buckets - 1) * bucketMs;
}

export async function lastFolded(db: Reader): Promise<number> {
  return (await db.row<{ id: number }>(sql`SELECT id FROM activity_folded`))?.id ?? 0;
}

function metricsOf({ kind, outcome, step, code, micros }: Folded): string[] {
  if (kind !== "call" && kind !== "outcome") return [];
  if (code === "APPROVAL_PENDING") return ["calls:held"];
  if (outcome === "refused") return ["calls:refused", `step:${step}`];
  const metrics = kind === "call" ? ["calls:passed"] : [];
  if (micros && (outcome === "succeeded" || outcome === "failed")) {
    metrics.push(`time:${Math.round(Math.log2(micros) * BINS_PER_DOUBLING)}`);
  }
  return metrics;
}

async function addCounts(tx: Transaction, period: Period, records: readonly Folded[]): Promise<void> {
  const first = firstBucket(period, tx.now);
  const buckets = new Map<number, Map<string, number>>();
  for (const record of records) {
    if (record.at < first) continue;
    const bucket = startOf(record.at, PERIODS[period].bucketMs);
    const counts = buckets.get(bucket) ?? new Map<string, number>();
    buckets.set(bucket, counts);
    for (const metric of metricsOf(record)) counts.set(metric, (counts.get(metric) ?? 0) + 1);
  }
  for (const [bucket, counts] of buckets) {
    for (const [metric, count] of counts) {
      await tx.run(sql`${insertion("activity_counts", [{ period, bucket, metric, count }])}
        ON CONFLICT (period, bucket, metric) DO UPDATE SET count = activity_counts.count + excluded.count`);
    }
  }
  await tx.run(sql`DELETE FROM activity_counts WHERE period = ${period} AND bucket < ${first}`);
}

/** Notes which ids each hour spans. A search by time uses that in place of an index that every call would pay for. */
async function addHours(tx: Transaction, records: readonly Folded[]): Promise<void> {
  const hours = new Map<number, Hour>();
  for (const { id, at } of records) {
    const start_at = startOf(at, HOUR_MS);
    hours.set(start_at, { start_at, first_id: hours.get(start_at)?.first_id ?? id, last_id: id });
  }
  for (const hour of hours.values()) {
    await tx.run(
      sql`${insertion("activity_hours", [hour])} ON CONFLICT (start_at) DO UPDATE SET last_id = excluded.last_id`,
    );
  }
}

/** Folds in the next batch of records, and tells whether more are waiting. */
async function fold(tx: Transaction, _: void): Promise<boolean> {
  await tx.lock(["activity"]);
  const last = await lastFolded(tx);
  const next = await tx.rows<Folded>(
    sql`SELECT id, at, kind, outcome, step, code, micros FROM audit WHERE id > ${last} ORDER BY id LIMIT ${BATCH}`,
  );
  const gap = next.findIndex(({ id, at }, index) => id !== (next[index - 1]?.id ?? last) + 1 && at > tx.now - GAP_MS);
  const records = gap < 0 ? next : next.slice(0, gap);
  const end = records.at(-1);
  if (!end) return false;
  for (const period of Object.keys(PERIODS) as Period[]) await addCounts(tx, period, records);
  await addHours(tx, records);
  await tx.run(sql`UPDATE activity_folded SET id = ${end.id}`);
  return records.length === BATCH;
}

export const countProcedures = {
  foldActivity: command(fold),

  countActivity: query(async (db, period: Period) => {
    const first = firstBucket(period, db.now);
    const counts = await db.rows<Count>(
      sql`SELECT bucket, metric, count FROM activity_counts WHERE period = ${period} AND bucket >= ${first}`,
    );
    return { first, counts };
  }),
};
