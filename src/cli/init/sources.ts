import { existsSync } from "node:fs";
import { badUsage, readHeaders } from "../options.ts";
import { readClientFile, usualPlaces, type ClientFile } from "./client-file.ts";
import { draftsOf, type Draft, type Skipped } from "./draft.ts";
import { nameForCommand, nameForUrl, withConfigNames } from "./names.ts";
import { withoutSecrets, type Cleaned } from "./variables.ts";

export interface SourceOptions {
  readonly from?: string;
  readonly url?: string;
  readonly header?: readonly string[];
  readonly env?: readonly string[];
  readonly name?: string;
}

export interface Sources {
  readonly client?: ClientFile;
  readonly drafts: readonly Cleaned[];
  readonly skipped: readonly Skipped[];
}

/** The servers that the command line names, with no secret left in them. */
export function gatherSources(words: readonly string[], options: SourceOptions): Sources {
  const client = options.from === undefined ? undefined : readClientFile(options.from);
  const { drafts = [], skipped = [] } = client ? draftsOf(client) : {};
  const all = [...drafts, ...typedDrafts(words, options)];
  if (all.length > 0) return { client, drafts: withoutSecrets(withConfigNames(all), client?.project), skipped };
  if (client) {
    const reasons = skipped.map(({ name, reason }) => `${name}: ${reason}`).join("; ");
    throw badUsage(
      `none of that file's servers can be taken over (${reasons}).`,
      "name a server with --url, or after --.",
    );
  }
  const found = [...usualPlaces()].filter(([, files]) => files.some((file) => existsSync(file)));
  const from = found.map(([name]) => name).join("|") || "CLIENT_CONFIG";
  throw badUsage("init needs to know your servers.", `add --from ${from}, or --url URL, or -- COMMAND.`);
}

function typedDrafts([command, ...args]: readonly string[], { url, header, env, name }: SourceOptions): Draft[] {
  if (header && url === undefined) throw badUsage("--header belongs to --url.", "add --url, or leave it out.");
  if (env && command === undefined) throw badUsage("--env belongs to a command.", "add -- COMMAND, or leave it out.");
  if (name !== undefined && (url === undefined) === (command === undefined)) {
    throw badUsage("--name names one server.", "give it with either --url or a command.");
  }
  const drafts: Draft[] = [];
  if (url !== undefined) drafts.push({ name: name ?? nameForUrl(url), reach: { url, headers: readHeaders(header) } });
  if (command !== undefined) {
    const reach = { command, args, env: readVariables(env), cwd: process.cwd() };
    drafts.push({ name: name ?? nameForCommand([command, ...args]), reach });
  }
  return drafts;
}

/** A name alone stands for the variable of that name. */
function readVariables(given: readonly string[] = []): Record<string, string> {
  const entries = given.map((pair) => {
    const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(pair) ?? [];
    if (name === undefined) throw badUsage("--env names no variable.", "write --env NAME or --env NAME=value.");
    return [name, value ?? `\${${name}}`] as const;
  });
  return Object.fromEntries(entries);
}
