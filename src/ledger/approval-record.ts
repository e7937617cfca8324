export const APPROVAL_TABLES = `
  CREATE TABLE approvals (
    id TEXT PRIMARY KEY, call_digest TEXT NOT NULL, identity TEXT, client_key TEXT, realm TEXT NOT NULL,
    caller TEXT NOT NULL, caller_json TEXT NOT NULL, toolbox TEXT NOT NULL, version INTEGER, name TEXT NOT NULL,
    server TEXT NOT NULL, deployment TEXT NOT NULL, tool TEXT NOT NULL, contract TEXT NOT NULL,
    arguments TEXT NOT NULL, arguments_digest TEXT NOT NULL, headers TEXT, why TEXT NOT NULL, note TEXT, repeat_of TEXT,
    prompt_token TEXT NOT NULL, needed INTEGER NOT NULL, state TEXT NOT NULL, votes TEXT NOT NULL,
    decided_by TEXT, reason TEXT, operation_id TEXT, created_at BIGINT NOT NULL, expires_at BIGINT NOT NULL
  );
  CREATE INDEX approvals_by_call ON approvals (call_digest, expires_at);
  CREATE INDEX approvals_by_identity ON approvals (identity, expires_at);
  CREATE INDEX approvals_pending ON approvals (caller, expires_at) WHERE state = 'pending';
  CREATE INDEX approvals_by_expiry ON approvals (expires_at);`;

/** `expired` is never stored: it is how a pending or approved one reads after its time. */
type ApprovalState = "pending" | "approved" | "denied" | "withdrawn" | "spent" | "expired";

/** `policy`: the tool's rule. `repeat`: the same call just ran. `after_unknown`: it may be a reworded retry. */
export type ApprovalCause = "policy" | "repeat" | "after_unknown";

interface Vote {
  readonly principal: string;
  /** The approver as JSON, so that their right can be checked again at dispatch. */
  readonly approver: string;
  readonly at: number;
}

export interface Approval {
  readonly id: string;
  /** Of all that the approval covers: caller, deployment, tool, contract, arguments and forwarded headers. */
  readonly call_digest: string;
  /** The operation's identity, if it has a key. */
  readonly identity: string | null;
  /** The client's idempotency key, as JSON. */
  readonly client_key: string | null;
  /** Empty, except on a sandbox. */
  readonly realm: string;
  readonly caller: string;
  readonly caller_json: string;
  readonly toolbox: string;
  readonly version: number | null;
  /** The tool's name in the toolbox. */
  readonly name: string;
  readonly server: string;
  readonly deployment: string;
  readonly tool: string;
  readonly contract: string;
  /** Whole and exact, with the trusted values in. */
  readonly arguments: string;
  readonly arguments_digest: string;
  /** The forwarded headers as JSON, with secrets masked. */
  readonly headers: string | null;
  readonly why: ApprovalCause;
  /** What the agent said when it asked. Untrusted. */
  readonly note: string | null;
  /** The operation that this one would repeat. */
  readonly repeat_of: string | null;
  /** Goes only to the caller's own software, with the prompt. Never show it. */
  readonly prompt_token: string;
  readonly needed: number;
  readonly state: ApprovalState;
  readonly votes: readonly Vote[];
  readonly decided_by: string | null;
  readonly reason: string | null;
  /** The operation that spent it. */
  readonly operation_id: string | null;
  readonly created_at: number;
  readonly expires_at: number;
}

export type ApprovalRow = Omit<Approval, "votes"> & { readonly votes: string };

export function toApproval(row: ApprovalRow, now: number): Approval {
  const expired = row.expires_at <= now && (row.state === "pending" || row.state === "approved");
  return { ...row, state: expired ? "expired" : row.state, votes: JSON.parse(row.votes) as Vote[] };
}
