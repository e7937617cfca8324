import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { lockProject } from "../support/gateway.ts";
import { startMockServer } from "../support/mock-server.ts";

/** The exit code under `2>&1 | head -0`. */
async function unread(cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd });
  child.stdout.destroy();
  child.stderr.destroy();
  return (await once(child, "exit"))[0];
}

test("a command whose reader has gone still does its work, and exits with its verdict", async () => {
  const server = await startMockServer({ tools: ["look"] });
  const { dir, cli } = await lockProject({ servers: { shop: { url: server.url } } });
  server.setTools(["look", "find"]);

  expect(await unread(dir, "doctor")).toBe(1);
  expect(await unread(dir, "lock", "--yes")).toBe(0);
  expect((await cli(["check"])).code).toBe(0);
  expect(await unread(dir, "audit", "export", "--format", "csv")).toBe(0);
});
