// Tries each drafted server. One that fails takes no other with it.
import { dirname, relative } from "node:path";
import { ONLY_DEPLOYMENT, type Lock, type ServerContract } from "../../contract/lock.ts";
import type { Json } from "../../json/value.ts";
import type { Deployment } from "../../policy/deployment.ts";
import { inlineConfig, loadSettings } from "../../policy/load.ts";
import { InputError } from "../../text/problem.ts";
import { survey } from "../lock/survey.ts";
import type { Skipped } from "./draft.ts";
import { pinPackage } from "./pin-package.ts";
import type { Cleaned } from "./variables.ts";

export interface Reached extends Cleaned {
  readonly contract: ServerContract;
}

export interface Connected {
  readonly reached: readonly Reached[];
  readonly failed: readonly (Cleaned & Skipped & { readonly unreachable: boolean })[];
  readonly lock: Lock;
}

/** The values that the drafts' variables have for now. */
export function environmentOf(drafts: readonly Cleaned[]): Record<string, string | undefined> {
  return Object.fromEntries(drafts.flatMap(({ variables }) => variables.map(({ name, value }) => [name, value])));
}

export async function connect(given: readonly Cleaned[], file: string): Promise<Connected> {
  const drafts = await Promise.all(given.map((draft) => prepare(draft, dirname(file))));
  const deployments: Deployment[] = [];
  const reasons = new Map<string, string>();
  for (const draft of drafts) {
    const deployment = await deploymentOf(draft, file);
    if (typeof deployment === "string") reasons.set(draft.name, deployment);
    else deployments.push(deployment);
  }
  const { lock, obstacles } = await survey(deployments, new Map());
  for (const { server, message } of obstacles) reasons.set(server, message.replace(`server ${server}: `, ""));
  return {
    reached: drafts.flatMap((draft) => {
      const contract = lock.get(draft.name)?.get(ONLY_DEPLOYMENT);
      return contract ? [{ ...draft, contract }] : [];
    }),
    failed: drafts.flatMap((draft) => {
      const reason = reasons.get(draft.name);
      const unreachable = obstacles.some(({ server }) => server === draft.name);
      return reason === undefined ? [] : [{ ...draft, reason: masked(reason, draft), unreachable }];
    }),
    lock,
  };
}

async function prepare(draft: Cleaned, folder: string): Promise<Cleaned> {
  const reach = await pinPackage(draft.reach, folder);
  const { cwd } = reach;
  return {
    ...draft,
    reach: { ...reach, cwd: cwd === undefined || cwd.includes("${") ? cwd : relative(folder, cwd) || undefined },
  };
}

/** The server as the config will describe it, or why it cannot. */
async function deploymentOf(draft: Cleaned, file: string): Promise<Deployment | string> {
  const unset = draft.variables.filter(({ value }) => value === undefined);
  const needed = unset.map(({ name, origin }) =>
    origin === undefined ? name : `the variables in its ${origin.split(": ")[1]}`,
  );
  if (needed.length > 0) {
    return `it needs ${needed.join(" and ")}, which this terminal lacks\n  fix: set that, and run this again.`;
  }
  try {
    const config = { version: 1, servers: { [draft.name]: entryOf(draft) } };
    const { deployments } = await loadSettings(inlineConfig(config, file), { env: environmentOf([draft]) });
    return deployments.get(draft.name)?.get(ONLY_DEPLOYMENT) ?? "its name cannot be used";
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map(({ cause, fix }) => `${cause}\n  fix: ${fix}`).join("\n");
  }
}

/** The keys of its connection that say something. */
export function entryOf({ reach }: Cleaned): Record<string, Json> {
  const entries = Object.entries(reach) as [string, Json | undefined][];
  return Object.fromEntries(
    entries.flatMap(([key, value]) =>
      value === undefined || Object.keys(value ?? {}).length === 0 ? [] : [[key, value]],
    ),
  );
}

/** A server that fails often prints what it was given. */
function masked(message: string, { variables }: Cleaned): string {
  return variables.reduce(
    (text, { name, value = "" }) => (value.length < 4 ? text : text.replaceAll(value, () => `\${${name}}`)),
    message,
  );
}
