import { SERIAL, Sql, sql } from "./sql.ts";

/** Running, awaiting input or unknown. A list of the states would cost SQLite a temporary table on every write. */
export const UNSETTLED = new Sql("lease_until IS NOT NULL");

/**
 * True of every operation, but only a statement that says it can use the index of all a caller's operations. On a young
 * ledger, PostgreSQL would otherwise take that index to look for the few that are unsettled.
 */
export const ANY_STATE = new Sql("seq > 0");

export const OPERATION_TABLES = `
  CREATE TABLE operations (
    seq ${SERIAL}, id TEXT NOT NULL UNIQUE, identity TEXT UNIQUE, key_kind TEXT NOT NULL, realm TEXT NOT NULL,
    caller TEXT NOT NULL, toolbox TEXT NOT NULL, version INTEGER,
    server TEXT NOT NULL, deployment TEXT NOT NULL, tool TEXT NOT NULL, contract TEXT NOT NULL, replay TEXT NOT NULL,
    arguments TEXT NOT NULL, arguments_digest TEXT NOT NULL, call_digest TEXT NOT NULL,
    context TEXT, injected_key TEXT, approval_id TEXT,
    holds INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'running', owner TEXT NOT NULL, lease_until BIGINT,
    dispatches INTEGER NOT NULL DEFAULT 1, request_state TEXT, answer TEXT, delivered INTEGER NOT NULL DEFAULT 0,
    settled_by TEXT, reason TEXT, created_at BIGINT NOT NULL, updated_at BIGINT NOT NULL
  );
  CREATE INDEX operations_unsettled ON operations (caller, tool, lease_until) WHERE ${UNSETTLED.text};
  CREATE INDEX operations_by_caller ON operations (caller, tool, seq) WHERE ${ANY_STATE.text};`;

/** `unsent`: it provably never reached the server. `not_done`: it was unknown, and was found not to have happened. */
export const OPERATION_STATES = [
  "running",
  "awaiting_input",
  "unknown",
  "succeeded",
  "failed",
  "unsent",
  "not_done",
] as const;

export type OperationState = (typeof OPERATION_STATES)[number];

export type KeyKind = "business" | "client" | "none";

/** One attempt at one intended write. */
export interface Operation {
  readonly seq: number;
  readonly id: string;
  /** The digest of caller, server, tool and key. One attempt has it: the latest, or one whose success came late. */
  readonly identity: string | null;
  readonly key_kind: KeyKind;
  /** Empty, except on a sandbox. */
  readonly realm: string;
  readonly caller: string;
  readonly toolbox: string;
  readonly version: number | null;
  readonly server: string;
  readonly deployment: string;
  readonly tool: string;
  readonly contract: string;
  /** The replay class that it was first sent under, as `never` or `key_argument:request_id`. */
  readonly replay: string;
  /** JSON, as `redact` leaves it. */
  readonly arguments: string;
  readonly arguments_digest: string;
  /** Of the caller, deployment, contract, arguments and forwarded headers that it was sent with. */
  readonly call_digest: string;
  /** The caller, the exact arguments and the forwarded headers as JSON, while `reconcile` may need them. Never show it. */
  readonly context: string | null;
  readonly injected_key: string | null;
  readonly approval_id: string | null;
  /** 1 if it has claimed a transition or was charged to a limit. */
  readonly holds: number;
  readonly state: OperationState;
  /** The secret of whoever may move it on: the running call, or the client that was asked for input. Never show it. */
  readonly owner: string;
  /** 0 while it is unknown, and null once it is settled. */
  readonly lease_until: number | null;
  /** How many calls have sent it. */
  readonly dispatches: number;
  /** The server's own state between rounds, as JSON. Never show it. */
  readonly request_state: string | null;
  /** JSON: `{"result": …}` or `{"error": …}`. While it awaits input, the question. */
  readonly answer: string | null;
  /** 1 once a caller was there to take the answer. */
  readonly delivered: number;
  /** Who ended its being unknown: a principal, `reconcile` or `late answer`. */
  readonly settled_by: string | null;
  readonly reason: string | null;
  readonly created_at: number;
  readonly updated_at: number;
}

/** An operation is unknown from the moment that its lease ends, whether or not that has been written down yet. */
export function asOf<Row extends Pick<Operation, "state" | "lease_until" | "updated_at">>(row: Row, now: number): Row {
  const { state, lease_until } = row;
  const lapsed = state !== "unknown" && lease_until !== null && lease_until <= now;
  return lapsed ? { ...row, state: "unknown", updated_at: lease_until } : row;
}

/** The same, as a condition. */
export function isUnknown(now: number): Sql {
  return sql`lease_until IS NOT NULL AND lease_until <= ${now}`;
}
