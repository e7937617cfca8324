import type { TokenEndpointResponse } from "openid-client";
import { InputError } from "../../text/problem.ts";
import { unsent, type Failure } from "../failure.ts";
import type { Tokens } from "../http/client.ts";
import type { Sender } from "../upstream.ts";
import { describeError } from "./web.ts";

const MAX_TOKENS = 10_000;
/** How long a failure is given to further calls, so that they do not flood the issuer. */
const FAILURE_MS = 1000;
const RENEW_EARLY_MS = 60_000;
/** The life of a token whose issuer names none. A 401 ends it sooner. */
const UNSTATED_LIFE_S = 3600;

export interface Token {
  readonly value: string;
  /** When to get the next. */
  readonly renewAt: number;
}

/** One way to get tokens. */
export interface Flow {
  /** Senders with one key share a token. */
  keyOf(sender: Sender): string;
  /** `refused` is a token that the server has turned down. */
  obtain(sender: Sender, refused: string | undefined): Promise<Token | Failure>;
}

export function tokenOf({ access_token, expires_in = UNSTATED_LIFE_S }: TokenEndpointResponse): Token {
  const lifeMs = expires_in * 1000;
  return { value: access_token, renewAt: Date.now() + lifeMs - Math.min(lifeMs / 2, RENEW_EARLY_MS) };
}

/** It counts as a 401: no other greeting, and no other connection, would do better. */
export function noToken(reason: string, problem: string, fix: string): Failure {
  return unsent(reason, { problem, fix, status: 401 });
}

function asFailure(error: unknown): Failure {
  const [problem] = error instanceof InputError ? error.problems : [];
  return noToken(
    "the gateway could not get a token for the server",
    `no token could be had: ${problem?.cause ?? describeError(error)}`,
    problem?.fix ?? "check the server's auth: its issuer, client_id, client_secret and scopes.",
  );
}

interface Entry {
  outcome: string | Promise<string | Failure>;
  until: number;
  /** The token, once the server has turned it down. */
  refused?: string;
}

/** Keeps tokens in memory. All calls that need a new one wait for the same request. */
export class TokenCache implements Tokens {
  readonly #flow: Flow;
  readonly #entries = new Map<string, Entry>();

  constructor(flow: Flow) {
    this.#flow = flow;
  }

  get(sender: Sender): string | Promise<string | Failure> {
    const key = this.#flow.keyOf(sender);
    const entry = this.#entries.get(key);
    if (entry && entry.refused === undefined && Date.now() < entry.until) return entry.outcome;
    return this.#renew(key, sender, entry?.refused);
  }

  reject(sender: Sender, token: string): void {
    const entry = this.#entries.get(this.#flow.keyOf(sender));
    if (entry?.outcome === token) entry.refused = token;
  }

  /** A refresh token may be good once only, so its successor must reach the ledger. */
  async close(): Promise<void> {
    for (const { outcome } of this.#entries.values()) await outcome;
  }

  #renew(key: string, sender: Sender, refused: string | undefined): Promise<string | Failure> {
    const outcome = this.#flow
      .obtain(sender, refused)
      .catch(asFailure)
      .then((got) => {
        if (!("value" in got)) {
          entry.until = Date.now() + FAILURE_MS;
          return got;
        }
        entry.outcome = got.value;
        entry.until = got.renewAt;
        return got.value;
      });
    const entry: Entry = { outcome, until: Infinity };
    this.#entries.delete(key);
    const [oldest] = this.#entries.set(key, entry).keys();
    if (this.#entries.size > MAX_TOKENS && oldest !== undefined) this.#entries.delete(oldest);
    return outcome;
  }
}
