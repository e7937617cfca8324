// The authorization-code flow, in two halves. What lies between them is in the ledger, so any node may finish.
import * as oauth from "openid-client";
import { digest } from "../../json/digest.ts";
import type { Caller } from "../../policy/caller.ts";
import type { Deployment } from "../../policy/deployment.ts";
import type { Settings } from "../../policy/settings.ts";
import { isLoopback } from "../../text/loopback.ts";
import { InputError, UnreachableError } from "../../text/problem.ts";
import { findAuthority, type Authority, type Client } from "./authority.ts";
import { configureFor, grantName, resourceOf, type CodeAuth, type Grant, type Party } from "./grant.ts";
import { tokenOf } from "./token-cache.ts";
import { seal, unseal, type SecretStore } from "./vault.ts";
import { describeError, REQUEST_OPTIONS } from "./web.ts";

export const LOGIN_MS = 10 * 60_000;

/** Who signs in, and where. Unless the server has `per_caller`, the sign-in serves everybody: allow it to admins only. */
export interface Login {
  readonly store: SecretStore;
  readonly deployment: Deployment;
  readonly caller: Caller;
}

interface Begun {
  readonly party: Party;
  readonly deployment: Pick<Deployment, "server" | "name">;
  readonly grant: string;
  readonly verifier: string;
  readonly redirectUri: string;
}

/** The settings of a server that people sign in to. */
export function codeAuthOf({ server, connection, at }: Deployment): CodeAuth {
  const auth = "headers" in connection ? connection.auth : undefined;
  if (auth?.kind === "authorization_code") return auth;
  const fix = "give it a url and `auth: { type: authorization_code }`.";
  throw new InputError({ at, code: "no_login", cause: `${server} is no server that people sign in to.`, fix });
}

/** Only the caller who began a sign-in can find it again. */
function begunName({ principal }: Caller, state: string): string {
  return `login ${digest([principal, state])}`;
}

function deed({ deployment, caller }: Login, outcome: string): { caller: string; outcome: string; details: string } {
  return {
    caller: caller.principal,
    outcome,
    details: JSON.stringify({ server: deployment.server, deployment: deployment.name }),
  };
}

async function register({ server, document = "" }: Authority, redirectUri: string): Promise<Client> {
  if (!server.registration_endpoint) {
    throw new Error("its issuer registers no clients by itself; give auth a client_id");
  }
  const metadata = {
    client_name: "pinlatch",
    application_type: isLoopback(new URL(redirectUri)) ? "native" : "web",
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  const made = await oauth.dynamicClientRegistration(new URL(document), metadata, undefined, REQUEST_OPTIONS);
  const { client_id: id, client_secret: secret, token_endpoint_auth_method: method } = made.clientMetadata();
  return { id, secret, method: typeof method === "string" ? method : undefined };
}

/** An OpenID issuer gives a refresh token only for this scope, and only after asking. */
function offlineAccess({ server, wanted }: Authority): Record<string, string> {
  if (!server.scopes_supported?.includes("offline_access")) return {};
  const scopes = new Set([...(wanted.scope?.split(" ") ?? []), "offline_access"]);
  return { scope: [...scopes].join(" "), prompt: "consent" };
}

/** Finds the issuer, registers there if need be, and gives the address of its sign-in page. */
async function approach(
  { connection }: Deployment,
  auth: CodeAuth,
  { state, verifier, redirectUri }: Pick<Begun, "verifier" | "redirectUri"> & { readonly state: string },
): Promise<{ party: Party; url: URL }> {
  const authority = await findAuthority(connection, auth);
  const { server, wanted } = authority;
  // Some issuers, Entra among them, have PKCE and do not say so. The operator may vouch for one by naming it.
  const hasPkce = server.code_challenge_methods_supported?.includes("S256") ?? auth.issuer !== undefined;
  if (!hasPkce) throw new Error("its issuer does not offer PKCE");
  const registered = auth.clientId === undefined ? await register(authority, redirectUri) : undefined;
  const party = { server, registered, resource: wanted.resource };
  const url = oauth.buildAuthorizationUrl(configureFor(party, auth), {
    ...wanted,
    ...offlineAccess(authority),
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    state,
    redirect_uri: redirectUri,
  });
  if (url.protocol !== "https:" && !isLoopback(url)) throw new Error("its sign-in page is not https");
  return { party, url };
}

/** Gives the address to send the person to. The issuer sends them back to `redirectUri`. */
export async function beginLogin({ store, deployment, caller }: Login, redirectUri: string): Promise<URL> {
  const auth = codeAuthOf(deployment);
  const state = oauth.randomState();
  const verifier = oauth.randomPKCECodeVerifier();
  const { party, url } = await approach(deployment, auth, { state, verifier, redirectUri }).catch((error: unknown) => {
    throw new UnreachableError(`The sign-in to ${deployment.server} cannot begin: ${describeError(error)}.`);
  });
  const begun: Begun = {
    party,
    verifier,
    redirectUri,
    deployment: { server: deployment.server, name: deployment.name },
    grant: grantName(deployment, auth, caller),
  };
  const name = begunName(caller, state);
  await store.ledger.run("putSecret", { name, sealed: seal(store, name, begun), lifeMs: LOGIN_MS });
  return url;
}

function notSignedIn(cause: string): InputError {
  return new InputError({ code: "login_failed", cause, fix: "begin the sign-in again." });
}

/** Takes the query with which the person came back, and keeps their tokens. Gives the deployment signed in to. */
export async function finishLogin(
  { store, caller, deployments }: Omit<Login, "deployment"> & Pick<Settings, "deployments">,
  query: URLSearchParams,
): Promise<Deployment> {
  const state = query.get("state") ?? "";
  const name = begunName(caller, state);
  const sealed = await store.ledger.run("takeSecret", { name });
  if (sealed === undefined) throw notSignedIn("this sign-in was not begun by you, or has expired.");
  const begun = unseal(store, name, sealed) as Begun;
  const deployment = deployments.get(begun.deployment.server)?.get(begun.deployment.name);
  if (!deployment || grantName(deployment, codeAuthOf(deployment), caller) !== begun.grant) {
    throw notSignedIn("the server's settings have changed meanwhile.");
  }
  const { party, verifier, redirectUri } = begun;
  const callback = new URL(`?${query.toString()}`, redirectUri);
  const checks = { pkceCodeVerifier: verifier, expectedState: state };
  const response = await oauth
    .authorizationCodeGrant(configureFor(party, codeAuthOf(deployment)), callback, checks, resourceOf(party))
    .catch((error: unknown) => Promise.reject(notSignedIn(`the issuer gave no token: ${describeError(error)}.`)));
  const grant: Grant = { ...party, token: tokenOf(response), refreshToken: response.refresh_token };
  const signedIn = deed({ store, deployment, caller }, "signed_in");
  await store.ledger.run("putSecret", { name: begun.grant, sealed: seal(store, begun.grant, grant), deed: signedIn });
  return deployment;
}

export async function isSignedIn({ store, deployment, caller }: Login): Promise<boolean> {
  const name = grantName(deployment, codeAuthOf(deployment), caller);
  const sealed = await store.ledger.run("readSecret", { name });
  return sealed !== undefined && (unseal(store, name, sealed) as Grant).token.value !== "";
}

/** Forgets the tokens. Tells whether there were any. */
export async function signOut(login: Login): Promise<boolean> {
  const name = grantName(login.deployment, codeAuthOf(login.deployment), login.caller);
  return (await login.store.ledger.run("takeSecret", { name, deed: deed(login, "signed_out") })) !== undefined;
}
