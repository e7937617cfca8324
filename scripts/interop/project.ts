// A locked config in a folder of its own, and the built gateway on it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { CLI } from "../../bench/rig.ts";

export const run = promisify(execFile);

/** The arguments with which Node runs one of our TypeScript files from any folder. */
export function typescript(file: URL): string[] {
  return ["--import", import.meta.resolve("tsx"), fileURLToPath(file)];
}

export interface Served {
  readonly folder: string;
  readonly file: string;
  /** The default toolbox's endpoint. */
  readonly url: string;
}

/** Locks and serves the config while `work` runs. */
export async function withGateway<T>(config: () => object, work: (served: Served) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "pinlatch-"));
  const file = join(folder, "pinlatch.yaml");
  try {
    writeFileSync(file, JSON.stringify({ version: 1, ...config() }, null, 2));
    await run(process.execPath, [CLI, "lock", "--yes", "-c", file]);
    const env = { ...process.env, PINLATCH_LOG: "info" };
    const child = spawn(process.execPath, [CLI, "serve", "--http", "0", "-c", file], { env, stdio: "pipe" });
    const exited = once(child, "close");
    try {
      return await work({ folder, file, url: `${await listening(child.stderr)}/mcp` });
    } finally {
      child.kill();
      await exited;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function listening(log: NodeJS.ReadableStream): Promise<string> {
  return new Promise((resolve, reject) => {
    createInterface({ input: log })
      .on("close", () => reject(new Error("The gateway stopped before it listened.")))
      .on("line", (line) => {
        const url = /"url":"([^"]+)".*"listening"/.exec(line)?.[1];
        if (url !== undefined) resolve(url);
        else if (!line.includes('"level":"info"')) process.stderr.write(`${line}\n`);
      });
  });
}
