import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stringify } from "yaml";
import { CLI, Rig, runNode } from "../../bench/rig.ts";
import { serveHttp } from "../../bench/servers/mock.ts";
import { openLedger, type Ledger } from "../../src/ledger/ledger.ts";
import { loadPolicy } from "../../src/policy/load.ts";
import { startIssuer } from "../../test/support/issuer.ts";
import { freePort, startPostgres } from "../../test/support/postgres.ts";
import { check, type Findings, type Outage } from "./check.ts";
import { Clients, type Belief } from "./clients.ts";
import { Nodes } from "./nodes.ts";
import { CALLERS, FREE_AMOUNT, intentAt, TOOLS, type Intent } from "./plan.ts";
import { keepReviewing, REVIEWER } from "./reviewer.ts";
import type { SabotageName } from "./sabotage.ts";
import { Shop } from "./shop.ts";

const LEASE_MS = 2000;
/** How many writes wait for their first answer at once. Later retries come on top. */
const CONCURRENCY = 48;

export interface FaultOptions {
  readonly engine: "sqlite" | "postgres";
  readonly seed: number;
  /** At least this many intended writes: more are made while kills are still owed. */
  readonly operations: number;
  readonly kills: number;
  /** Of PostgreSQL. */
  readonly restarts: number;
  readonly nodes: number;
  /** How long a client retries one write. */
  readonly patienceMs: number;
  readonly sabotage?: SabotageName;
}

export interface FaultReport extends Findings {
  readonly operations: number;
  readonly effects: number;
  readonly droppedReplies: number;
  readonly restarts: number;
  readonly kills: number;
  readonly killed: Readonly<Record<string, number>>;
  readonly heard: Readonly<Record<string, number>>;
}

type Cluster = Awaited<ReturnType<typeof startPostgres>>;

/** Serves the shop, and writes the config and lock for it. Gives the callers' tokens. */
async function setUp(rig: Rig, folder: string, shop: Shop, cluster: Cluster | undefined): Promise<string[]> {
  const port = await freePort();
  const server = serveHttp(shop, port);
  const issuer = await startIssuer();
  rig.defer(() => issuer.close());
  rig.defer(() => server.close().closeAllConnections());
  // A keyless call past its window is a new write by design, so the window outlasts any run.
  const writes = Object.entries(TOOLS).map(([name, policy]) => {
    const window = "key" in policy || policy.replay === "idempotent" ? undefined : "1d";
    return [name, { ...policy, repeat_window: window, approval: { when: `args.amount > ${FREE_AMOUNT}` } }] as const;
  });
  const config = {
    version: 1,
    servers: {
      shop: {
        url: `http://127.0.0.1:${port}/mcp`,
        shared: true,
        tools: { find: { effect: "read" }, ...Object.fromEntries(writes) },
      },
    },
    auth: { jwt: issuer.config },
    approvals: { by: "'approver' in approver.roles", wait: "500ms" },
    ledger: { url: await cluster?.newDatabase(), lease: `${LEASE_MS}ms` },
  };
  writeFileSync(join(folder, "pinlatch.yaml"), stringify(config));
  await runNode([CLI, "lock"], folder);
  const exp = Math.floor(Date.now() / 1000) + 86_400;
  return Promise.all(Array.from({ length: CALLERS }, (_, index) => issuer.sign({ sub: `agent-${index}`, exp })));
}

interface Stage {
  readonly nodes: Nodes;
  readonly clients: Clients;
  readonly cluster?: Cluster;
  /** These two grow as the run goes on. */
  readonly intents: Map<string, Intent>;
  readonly outages: Outage[];
}

async function crash(cluster: Cluster): Promise<Outage> {
  const from = Date.now();
  await cluster.stop();
  await cluster.start();
  return { from, to: Date.now() + LEASE_MS };
}

/** Starts the writes, and spreads the kills and the restarts evenly among them. */
async function drive(options: FaultOptions, { nodes, clients, cluster, intents, outages }: Stage): Promise<Belief[]> {
  const { seed, operations, kills, restarts } = options;
  const beliefs: Promise<Belief>[] = [];
  const begun = new Set<Promise<unknown>>();
  for (let index = 0; index < operations || (nodes.kills < kills && index < operations + 1000 + 100 * kills); index++) {
    const share = Math.min(1, (index + 1) / operations);
    await nodes.killUpTo(Math.ceil(share * kills));
    if (begun.size >= CONCURRENCY) await Promise.race(begun);
    const intent = intentAt(seed, index);
    intents.set(intent.ref, intent);
    const first = clients.begin(intent).finally(() => begun.delete(first));
    begun.add(first);
    beliefs.push(first.then((heard) => clients.persist(intent, heard)));
    if (cluster && outages.length < Math.round(share * restarts)) outages.push(await crash(cluster));
  }
  return Promise.all(beliefs);
}

/** What a dead node left running must become unknown within its lease. */
async function leasesEnd(ledger: Ledger): Promise<void> {
  for (const deadline = Date.now() + 3 * LEASE_MS; Date.now() < deadline; await sleep(100)) {
    if ((await ledger.run("listOperations", { state: "running", limit: 1 })).length === 0) return;
  }
}

export async function runFaults(options: FaultOptions): Promise<FaultReport> {
  await using rig = new Rig();
  const cluster = options.engine === "postgres" ? await startPostgres() : undefined;
  rig.defer(() => cluster?.close());
  const [folder, shop, intents] = [rig.folder(), new Shop(), new Map<string, Intent>()];
  const tokens = await setUp(rig, folder, shop, cluster);
  const nodes = new Nodes(rig, folder, options.sabotage);
  await nodes.start(options.nodes);
  const policy = await loadPolicy(join(folder, "pinlatch.yaml"));
  const ledger = openLedger(policy.settings.ledger);
  rig.defer(() => ledger.close());

  const clients = new Clients(() => nodes.ports(), tokens, options.patienceMs);
  const outages: Outage[] = [];
  let ended = false;
  const [beliefs] = await Promise.all([
    drive(options, { nodes, clients, cluster, intents, outages }).finally(() => (ended = true)),
    keepReviewing({ policy, ledger, person: REVIEWER, via: "harness" }, intents, () => ended),
  ]);
  await leasesEnd(ledger);

  const { states, violations } = await check(ledger, beliefs, shop.effects, outages);
  return {
    operations: beliefs.length,
    effects: [...shop.effects.values()].flat().length,
    droppedReplies: shop.droppedReplies,
    restarts: outages.length,
    kills: nodes.kills,
    killed: nodes.killed,
    heard: clients.heard,
    states,
    violations: [...violations, ...nodes.crashes.map((detail) => ({ check: "node crashed" as const, detail }))],
  };
}
