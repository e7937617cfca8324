// Ranks public selection suites offline, and fails below the targets.
// usage: tsx scripts/selection.ts DATA_FOLDER [EMBEDDING_MODEL]
import { hash } from "node:crypto";
import { join } from "node:path";
import { startCpuClock } from "../bench/time.ts";
import { readMenu } from "../src/contract/menu-file.ts";
import { evaluate } from "../src/evals/evaluate.ts";
import { percent, type CaseResult } from "../src/evals/run.ts";
import { scoresOf } from "../src/evals/scoring/scores.ts";

const TARGETS = { words: 0.82, embeddings: 0.9, cpuSeconds: 5 };

/** The ranker's methods were chosen on the requests for one half of the tools. */
function isDevelopment({ expected }: CaseResult): boolean {
  return hash("sha256", expected, "buffer").readUInt8(0) % 2 === 0;
}

function report(label: string, cases: readonly CaseResult[]): number {
  const { selection, top3 } = scoresOf(cases);
  if (!selection || !top3) throw new Error(`${label}: no case was ranked.`);
  const first = `${selection.hits} of ${selection.of} first (${percent(selection.rate)})`;
  console.log(`${label}: ${first}, ${percent(top3.rate)} in the top 3`);
  return selection.rate;
}

const [data, embeddings] = process.argv.slice(2);
if (data === undefined) throw new Error("Name the folder that holds selection/azure-suite.json.");
const file = (name: string): string => join(data, "selection", `${name}.json`);

const clock = startCpuClock();
const azure = await evaluate({ suite: file("azure-suite"), menu: readMenu(file("azure-menu")), embeddings });
const seconds = clock() / 1000;

const rate = report("Azure", azure.cases);
report("  development half", azure.cases.filter(isDevelopment));
report(
  "  other half",
  azure.cases.filter((each) => !isDevelopment(each)),
);
console.log(`  ${seconds.toFixed(1)} s of CPU`);
report("BFCL multiple", (await evaluate({ suite: file("bfcl-multiple"), embeddings })).cases);

const target = embeddings ? TARGETS.embeddings : TARGETS.words;
if (rate < target || (!embeddings && seconds > TARGETS.cpuSeconds)) {
  console.error(`Below the target of ${percent(target)}${embeddings ? "" : ` in ${TARGETS.cpuSeconds} s`}.`);
  process.exitCode = 1;
}
