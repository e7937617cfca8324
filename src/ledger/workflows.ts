import { queries, type Reader, type Transaction } from "./procedure.ts";
import { among, sql } from "./sql.ts";

export const WORKFLOW_TABLES = `
  CREATE TABLE workflow_states (
    subject TEXT PRIMARY KEY, state TEXT, lapses_at BIGINT, holder TEXT, next_state TEXT, next_lasts_ms BIGINT
  );
  CREATE INDEX workflow_states_held ON workflow_states (holder) WHERE holder IS NOT NULL;
  CREATE INDEX workflow_states_lapsing ON workflow_states (lapses_at) WHERE lapses_at IS NOT NULL;`;

/** A transition of one business object in one workflow. */
export interface Move {
  readonly subject: string;
  readonly initial: string;
  readonly from?: readonly string[];
  readonly to?: string;
  readonly lastsMs?: number;
}

export interface Blocked {
  /** Which of the moves. */
  readonly index: number;
  /** Another operation has claimed a transition, and its outcome is not in yet. */
  readonly held: boolean;
}

interface StateRow {
  readonly state: string | null;
  readonly lapses_at: number | null;
  readonly holder: string | null;
}

/** The first move that is not legal now. */
export async function findBlocked(db: Reader, moves: readonly Move[]): Promise<Blocked | undefined> {
  for (const [index, { subject, initial, from }] of moves.entries()) {
    const row = await db.row<StateRow>(
      sql`SELECT state, lapses_at, holder FROM workflow_states WHERE subject = ${subject}`,
    );
    const state = row?.state && (row.lapses_at ?? Infinity) > db.now ? row.state : initial;
    if (row?.holder) return { index, held: true };
    if (from && !from.includes(state)) return { index, held: false };
  }
  return undefined;
}

/** Claims the moves for an operation. The caller holds the subjects' locks. */
export async function hold(tx: Transaction, holder: string, moves: readonly Move[]): Promise<void> {
  for (const { subject, to, lastsMs } of moves) {
    if (to === undefined) continue;
    await tx.run(sql`
      INSERT INTO workflow_states (subject, holder, next_state, next_lasts_ms)
      VALUES (${subject}, ${holder}, ${to}, ${lastsMs ?? null})
      ON CONFLICT (subject) DO UPDATE
        SET holder = excluded.holder, next_state = excluded.next_state, next_lasts_ms = excluded.next_lasts_ms`);
  }
}

export async function subjectsOf(db: Reader, holders: readonly string[]): Promise<string[]> {
  const rows = await db.rows<{ subject: string }>(
    sql`SELECT subject FROM workflow_states WHERE holder ${among(holders)}`,
  );
  return rows.map((row) => row.subject);
}

export async function keep(tx: Transaction, holder: string): Promise<void> {
  await tx.run(sql`
    UPDATE workflow_states SET state = next_state, lapses_at = next_lasts_ms + ${tx.now}, holder = NULL
     WHERE holder = ${holder}`);
}

export async function release(tx: Transaction, holder: string): Promise<void> {
  await tx.run(sql`DELETE FROM workflow_states WHERE holder = ${holder} AND state IS NULL`);
  await tx.run(sql`UPDATE workflow_states SET holder = NULL WHERE holder = ${holder}`);
}

/** Makes moves that could not be claimed beforehand, each if it is legal. The caller holds the subjects' locks. */
export async function moveNow(tx: Transaction, holder: string, moves: readonly Move[]): Promise<void> {
  for (const move of moves) if (!(await findBlocked(tx, [move]))) await hold(tx, holder, [move]);
  if (moves.length > 0) await keep(tx, holder);
}

export const workflowProcedures = {
  findBlocked: queries((db, calls: readonly (readonly Move[])[]) =>
    Promise.all(calls.map((moves) => findBlocked(db, moves))),
  ),
};
