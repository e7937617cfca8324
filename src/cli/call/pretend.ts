import { callerFromClaims, withImplied } from "../../identity/claims.ts";
import type { JsonObject } from "../../json/value.ts";
import type { Caller } from "../../policy/caller.ts";
import type { Settings } from "../../policy/settings.ts";
import { InputError } from "../../text/problem.ts";

interface Pretence {
  readonly as: string;
  readonly role?: readonly string[];
  readonly scope?: readonly string[];
  readonly claims: JsonObject;
}

/** A caller for a dry run. It has the principal that the first issuer would give, so its limits and history show. */
export function pretend({ auth }: Settings, { as: id, role = [], scope = [], claims }: Pretence): Caller {
  if (!auth) {
    throw new InputError({
      code: "no_callers",
      cause: "without auth there is one caller only.",
      fix: "leave out --as.",
    });
  }
  const [issuer] = auth.issuers;
  const parts = issuer?.idClaims.length === 1 ? [id] : id.split("/");
  const named = { ...Object.fromEntries(issuer?.idClaims.map((name, index) => [name, parts[index]]) ?? []), ...claims };
  const principal = (issuer && callerFromClaims(named, issuer, auth)?.principal) ?? `pretend#${id}`;
  return { principal, id, roles: role, scopes: withImplied(scope, auth), claims: named };
}
