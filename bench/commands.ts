// Wall time from a process's start to its answer. The commands take turns, so a noisy machine slows each alike.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openSession, stdioWire } from "./client.ts";
import { USUAL } from "./load.ts";
import { CLI, runNode, stop, type Rig } from "./rig.ts";
import { percentile, type Options, type Rows, type Scenario } from "./scenario.ts";
import { readTool } from "./servers/tools.ts";
import { makeProject, upstreamArgs } from "./targets.ts";
import { wallTime } from "./time.ts";
import { WORK } from "./work.ts";

const TOOLS = 400;
const EMPTY = "empty Node";

/** Gives its time in milliseconds. */
type Timed = () => Promise<number>;

async function takeTurns(timed: Readonly<Record<string, Timed>>, { seconds }: Options): Promise<Rows> {
  const runs = Object.entries({ [EMPTY]: () => wallTime(() => runNode(["-e", ""])), ...timed }).map(([label, run]) => {
    return { label, run, times: [] as number[] };
  });
  // The first round fills the caches, and is not counted.
  for (let round = 0; round <= Math.ceil(seconds * 3); round++)
    for (const { run, times } of runs) times.push(await run());
  return Object.fromEntries(
    runs.map(({ label, times }) => [label, { "p50 ms": percentile(times.slice(1), 0.5), calls: times.length - 1 }]),
  );
}

async function firstList(rig: Rig, tools: number): Promise<Timed> {
  const { folder } = await makeProject(rig, { ...USUAL, upstream: "stdio", tools });
  return async () => {
    const start = performance.now();
    const child = rig.start(process.execPath, [CLI, "serve"], folder);
    await WORK.list({ tools })(await openSession(stdioWire(child), "legacy"), 0);
    const elapsed = performance.now() - start;
    await stop(child);
    return elapsed;
  };
}

export const startup: Scenario = {
  about: "start-up: `--help`, and `serve` up to its first tools/list",
  compare: "p50 ms",
  goals: [
    { row: "--help", figure: "p50 ms", atMost: 2, of: EMPTY },
    { row: `serve, ${TOOLS} tools`, figure: "p50 ms", atMost: 4, of: EMPTY },
  ],
  async run(rig, options) {
    const timed = {
      "--help": () => wallTime(() => runNode([CLI, "--help"])),
      "serve, 3 tools": await firstList(rig, 3),
      [`serve, ${TOOLS} tools`]: await firstList(rig, TOOLS),
    };
    return takeTurns(timed, options);
  },
};

const ARGUMENTS = JSON.stringify({ nonce: "n", account: "acct_demo1", amount: 1 });

/** Each is run in a project that also holds {@link FILES}. */
const COMMANDS = [
  "lock",
  "check",
  "doctor",
  `call read_0 ${ARGUMENTS}`,
  `call --dry-run write ${ARGUMENTS}`,
  "approvals list",
  "ops list",
  "audit list",
  "audit verify",
  "token list -c keys.yaml",
  "diff pinlatch.lock live",
  "lint --fail-on error",
  "export --to openai",
  "eval suite.json --offline",
  "toolbox publish default",
  "toolbox list",
  "record",
];

const FILES = {
  "keys.yaml": { version: 1, servers: { any: { command: "any" } }, auth: { api_keys: true } },
  "suite.json": {
    cases: Array.from({ length: 50 }, (_, index) => ({
      request: `Show the rows for the accounts of region ${index + 2}`,
      tool: readTool(index),
    })),
  },
};

export const commands: Scenario = {
  about: `each command that ends by itself, in a project with ${TOOLS} tools`,
  compare: "p50 ms",
  goals: [],
  async run(rig, options) {
    const setup = { ...USUAL, upstream: "stdio", tools: TOOLS } as const;
    const { folder } = await makeProject(rig, setup);
    for (const [name, content] of Object.entries(FILES)) writeFileSync(join(folder, name), JSON.stringify(content));
    const init = [CLI, "init", "--trust-hints", "--", process.execPath, ...upstreamArgs(rig, setup)];
    const timed: Record<string, Timed> = { init: () => wallTime(() => runNode(init, rig.folder())) };
    for (const line of COMMANDS) {
      timed[line.replace(ARGUMENTS, "…")] = () => wallTime(() => runNode([CLI, ...line.split(" ")], folder));
    }
    return takeTurns(timed, options);
  },
};
