// The two things that `diff` compares: a file, a git revision, a URL, the lock, or the live servers.
import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { basename, dirname, relative, resolve } from "node:path";
import { parseLock, readLock } from "../../contract/lock-file.ts";
import type { Lock } from "../../contract/lock.ts";
import { parseMenu } from "../../contract/menu-file.ts";
import type { Menu } from "../../contract/tool.ts";
import { member } from "../../json/value.ts";
import { InputError } from "../../text/problem.ts";
import { MAX_FILE_BYTES, readText } from "../../text/read-text.ts";
import { readYamlFile } from "../../text/yaml-file.ts";
import { noEffect } from "../options.ts";

/** Which server of a lock is meant: `#shop` or `#shop@v2` after the side's name. */
export interface Selector {
  readonly server: string;
  readonly deployment?: string;
}

export type Side = { readonly file?: string } & (
  | { readonly kind: "lock"; readonly lock: Lock; readonly only?: Selector }
  | { readonly kind: "menu"; readonly menu: Menu }
);

interface SideOptions {
  readonly config: string;
  readonly lockFile: string;
  /** For a URL, as `Name: value`. */
  readonly headers: readonly string[];
}

export function isUrl(name: string): boolean {
  return /^https?:\/\//i.test(name);
}

/** Read from the config's text, so that two files can be compared where the config's variables are not set. */
export function lockFileOf(config: string): string {
  const named = existsSync(config) ? member(readYamlFile(config).value, "lock") : undefined;
  return shortPath(resolve(dirname(config), typeof named === "string" ? named : "pinlatch.lock"));
}

export async function readSide(name: string, options: SideOptions): Promise<Side> {
  if (isUrl(name)) return { kind: "menu", menu: await (await import("./live.ts")).menuAt(name, options.headers) };
  const [, source = name, server, deployment] = (!isFile(name) && /^(.+)#([^#@]+)(?:@([^#@]+))?$/.exec(name)) || [];
  const only = server === undefined ? undefined : { server, deployment };
  const side = await readSource(source, only, options);
  if (side.kind === "lock") return { ...side, only };
  if (only === undefined) return side;
  throw noEffect(`${source} is no lock, so it has no servers to choose from.`, `leave out #${only.server}.`);
}

async function readSource(
  source: string,
  only: Selector | undefined,
  { config, lockFile: file }: SideOptions,
): Promise<Side> {
  if (source === "lock") return { kind: "lock", lock: readLock(file), file };
  if (source === "live") return { kind: "lock", lock: await (await import("./live.ts")).liveLock(config, only) };
  if (isFile(source)) return { ...parseSide(readText(source), source), file: source };
  const object = source.includes(":") ? source : `${source}:./${basename(file)}`;
  return parseSide(fromGit(source, object, source.includes(":") ? "." : dirname(file)), object);
}

/** A pipe such as `<(curl …)` is a file too. A folder is not, since it may share its name with a branch. */
function isFile(path: string): boolean {
  return existsSync(path) && !statSync(path).isDirectory();
}

function parseSide(text: string, file: string): Side {
  const isLock = file.endsWith(".lock") || /^\s*\{\s*"lockVersion"/.test(text);
  return isLock ? { kind: "lock", lock: parseLock(text, file) } : { kind: "menu", menu: parseMenu(text, file) };
}

function fromGit(source: string, object: string, cwd: string): string {
  try {
    const options = { cwd, maxBuffer: MAX_FILE_BYTES, stdio: "pipe" } as const;
    return new TextDecoder("utf-8", { fatal: true }).decode(
      execFileSync("git", ["cat-file", "blob", "--end-of-options", object], options),
    );
  } catch (error) {
    const said = String((error as { stderr?: Buffer }).stderr ?? "")
      .split("\n")[0]
      ?.replace(/^fatal: |\.$/g, "");
    throw new InputError({
      code: "unknown_side",
      cause: `"${source}" is no file, and git has no ${source.includes(":") ? "such file" : "lock at such a revision"}${said ? ` (${said})` : ""}.`,
      fix: "name a file, a git revision, REVISION:PATH, a URL, `lock` or `live`.",
    });
  }
}

/** With forward slashes, from the working directory, as code hosts want it. */
export function shortPath(file: string): string {
  return relative(".", file).replaceAll("\\", "/");
}
