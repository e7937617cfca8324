// Loads public OpenAPI descriptions and checks the tools that they give: `npx tsx scripts/openapi.ts [FILE…]`.
// Without files, it fetches GitHub's description and ReadMe's examples from npm, once. It calls none of the APIs.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ToolSchema } from "@modelcontextprotocol/sdk/types.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { startCpuClock } from "../bench/time.ts";
import { describeApi } from "../src/contract/openapi/api.ts";
import { PORTABLE_NAME } from "../src/contract/portable-name.ts";
import type { ToolDefinition } from "../src/contract/tool.ts";
import { approximate } from "../src/json/value.ts";
import { readSchema } from "../src/schema/read.ts";
import { InputError } from "../src/text/problem.ts";
import { visible } from "../src/text/visible.ts";
import { readYamlFile } from "../src/text/yaml-file.ts";

const CACHE = join(tmpdir(), "pinlatch-openapi");
const ajv = new Ajv2020();

/** Unpacks some paths of an npm package, and gives the JSON files among them. */
function fetchFiles(spec: string, paths: readonly string[]): string[] {
  const folder = join(CACHE, spec.replace(/\W+/g, "-"));
  if (!existsSync(join(folder, "package"))) {
    mkdirSync(folder, { recursive: true });
    const archive = execFileSync("npm", ["pack", spec, "--silent"], { cwd: folder, encoding: "utf8" }).trim();
    execFileSync("tar", ["xzf", archive, ...paths.map((path) => `package/${path}`)], { cwd: folder });
  }
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".json")).map((name) => join(folder, name));
}

function faultOf(tool: ToolDefinition): string | undefined {
  if (!PORTABLE_NAME.test(tool.name)) return "its name is not portable";
  if (!ToolSchema.safeParse(approximate(tool)).success) return "the MCP SDK refuses it";
  for (const schema of [tool.inputSchema, tool.outputSchema].filter((one) => one !== undefined)) {
    if (ajv.validateSchema(approximate(schema)) !== true) return ajv.errorsText(ajv.errors?.slice(0, 1));
    const reading = readSchema(schema);
    if (reading.kind === "unusable") return reading.reason;
  }
  return undefined;
}

function checkFile(file: string): void {
  const clock = startCpuClock();
  const { menu, skipped } = describeApi(readYamlFile(file), {});
  const cpuMs = Math.round(clock());
  const faults = menu.tools.flatMap((tool) => [faultOf(tool) ?? []].flat().map((fault) => `${tool.name}: ${fault}`));
  const counts = `${menu.tools.length - faults.length} of ${menu.tools.length} tools valid, ${skipped.length} skipped`;
  console.log(
    `${faults.length > 0 ? "MISS" : "ok  "}  ${file.replace(/.*package\//, "")}: ${counts}, ${cpuMs} ms of CPU`,
  );
  for (const line of [...faults, ...skipped.map(({ id, reason }) => `skipped ${id}: ${reason}`)].slice(0, 5))
    console.log(`        ${visible(line)}`);
  if (faults.length > 0) process.exitCode = 1;
}

const given = process.argv.slice(2);
const files =
  given.length > 0
    ? given
    : [
        ...fetchFiles("@octokit/openapi@24.0.0", ["generated/api.github.com.json"]),
        ...fetchFiles("@readme/oas-examples@8.2.2", ["3.0/json", "3.1/json"]),
      ];
for (const file of files) {
  try {
    checkFile(file);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.log(`none  ${visible(file.replace(/.*package\//, ""))}: ${visible(error.problems[0]?.cause ?? "")}`);
  }
}
