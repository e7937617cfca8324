import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import { vi } from "vitest";
import { listenForTest } from "./listen.ts";

/** A real OpenID provider with keys of its own, and a listening server whose requests the test hands to it. */
export async function openProvider(configuration: object) {
  // It warns of each development default, and of Node 20.
  for (const level of ["warn", "info"] as const) vi.spyOn(console, level).mockImplementation(() => {});
  // @ts-expect-error It ships no types.
  const { default: Provider } = await import("oidc-provider");
  const server = createServer();
  const url = await listenForTest(server);
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const keys = { jwks: { keys: [await exportJWK(privateKey)] }, cookies: { keys: ["for this test"] } };
  return { url, server, provider: new Provider(url, { ...keys, ...configuration }) };
}
