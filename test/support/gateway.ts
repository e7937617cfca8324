// Real `pinlatch serve` processes. Each is stopped, and its folder removed, when the test ends.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CLI, folder, pinlatch } from "./cli.ts";
import { lockConfig } from "./lock.ts";
import { httpClient, stdioClient, type ClientOptions } from "./raw-client.ts";

export { httpClient, refusalOf, textOf, type ClientOptions, type RawClient } from "./raw-client.ts";

/** YAML, or the same as an object, in which `version: 1` may be left out. */
export type Config = string | Record<string, unknown>;

interface ServeOptions {
  env?: NodeJS.ProcessEnv;
  /** More arguments of `serve`. */
  args?: string[];
}

export type Project = Awaited<ReturnType<typeof lockProject>>;
export type Gateway = Awaited<ReturnType<typeof startGateway>>;

/** A folder with this config and its lock. */
export async function lockProject(
  config: Config,
  options: { env?: NodeJS.ProcessEnv; files?: Record<string, string> } = {},
) {
  const dir = folder(options.files);
  const project = {
    dir,
    env: options.env,
    /** Runs a command in the folder. */
    cli: (args: string[], env?: NodeJS.ProcessEnv) => pinlatch(args, { cwd: dir, env: { ...options.env, ...env } }),
    /** A running gateway reloads it. */
    writeConfig(next: Config) {
      const text = typeof next === "string" ? next : JSON.stringify({ version: 1, ...next }, null, 2);
      writeFileSync(join(dir, "pinlatch.yaml"), text);
    },
    lock: () => lockConfig(join(dir, "pinlatch.yaml"), options.env),
  };
  project.writeConfig(config);
  await project.lock();
  return project;
}

function spawnServe(project: Pick<Project, "dir" | "env">, args: string[], env?: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, [CLI, "serve", ...args], {
    cwd: project.dir,
    env: { ...process.env, ...project.env, ...env },
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (chunk) => (stderr += chunk));
  child.stdin.on("error", () => {});
  const exited = new Promise<number | null>((resolve) => child.on("exit", resolve));
  /** Gives the exit code. SIGKILL is a crash. */
  const stop = (signal: NodeJS.Signals = "SIGTERM") => (child.kill(signal), exited);
  onTestFinished(async () => {
    // A second signal cuts the drain short, and the gateway still stops its children.
    const hurry = setInterval(() => child.kill("SIGINT"), 100);
    const kill = setTimeout(() => child.kill("SIGKILL"), 3000);
    await stop();
    clearInterval(hurry);
    clearTimeout(kill);
  });
  return { child, exited, stop, stderr: () => stderr };
}

/** Serves a project over HTTP. Call it again for a restart or a second node. */
export async function serveHttp(project: Pick<Project, "dir" | "env">, options: ServeOptions & { port?: number } = {}) {
  const running = spawnServe(project, ["--http", String(options.port ?? 0), ...(options.args ?? [])], {
    PINLATCH_LOG: "info",
    ...options.env,
  });
  const url = await new Promise<string>((resolve, reject) => {
    running.child.stderr.on("data", () => {
      const found = /"url":"([^"]+)".*"listening"/.exec(running.stderr());
      if (found) resolve(found[1]!);
    });
    running.child.on("close", (code) => reject(new Error(`pinlatch serve exited with ${code}:\n${running.stderr()}`)));
  });
  return {
    ...running,
    /** With no path. */
    url,
    mcpUrl: `${url}/mcp`,
    port: Number(new URL(url).port),
    client: (client: ClientOptions & { path?: string } = {}) => httpClient(url + (client.path ?? "/mcp"), client),
  };
}

/** Serves a project over stdio. What it gives is both the process and its client. */
export function serveStdio(project: Pick<Project, "dir" | "env">, options: ServeOptions & ClientOptions = {}) {
  const running = spawnServe(project, options.args ?? [], { PINLATCH_TOKEN: options.token, ...options.env });
  return { ...running, ...stdioClient(running.child, options) };
}

/** Locks a config and serves it over HTTP: `(await startGateway(config)).client().call("sum", { a: 1 })`. */
export async function startGateway(config: Config, options: ServeOptions & { files?: Record<string, string> } = {}) {
  const project = await lockProject(config, options);
  return { ...project, ...(await serveHttp(project, options)) };
}
