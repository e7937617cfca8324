import type { Caller } from "../policy/caller.ts";

interface Authenticated {
  readonly kind: "caller";
  readonly caller: Caller;
  /** The caller's JWT, for an exchange at its issuer. An API key is never handed on. */
  readonly token?: string;
}

export type Rejection =
  | { readonly kind: "missing" }
  /** `reason` quotes nothing from the credential or the config, so it may go back to the sender. */
  | { readonly kind: "invalid"; readonly reason: string }
  /** The issuer's keys or the ledger cannot be reached. The credential may well be good. */
  | { readonly kind: "unavailable" };

export type Authentication = Authenticated | Rejection;

/** A good credential, and the time until which it need not be checked again. */
export interface Verified extends Authenticated {
  readonly until: number;
}

export const UNAVAILABLE: Rejection = { kind: "unavailable" };

export function invalid(reason: string): Rejection {
  return { kind: "invalid", reason };
}
