import { expect, test } from "vitest";
import { ACCESS, apiAt, APPROVALS, startShop } from "../admin/rig.ts";
import { startGateway } from "../support/gateway.ts";
import { startProvider } from "./provider.ts";

test.for([
  { claim: undefined, status: 400, says: "`claim`" },
  { claim: "employee_id", status: 200, says: "code_challenge" },
])("a provider whose sub differs per application, with the claim $claim: $status", async ({ claim, status, says }) => {
  const provider = await startProvider({}, "http://127.0.0.1/console/callback", { subjectTypes: ["pairwise"] });
  const { servers } = await startShop();
  const auth = { jwt: { issuer: provider.url, audience: "pinlatch", claim }, console: provider.client, ...ACCESS };
  const gateway = await startGateway({ servers, auth, approvals: APPROVALS });

  const begun = await apiAt(gateway.url).post("/sign-in/oidc");

  expect(begun).toMatchObject({ status, text: expect.stringContaining(says) });
});
