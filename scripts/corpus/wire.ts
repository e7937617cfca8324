// What the gateway emits, to clients and to servers of both eras, fits the protocol's own JSON Schemas.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { LEGACY, MODERN, type Era } from "../../src/mcp/revisions.ts";
import { TOOLS } from "../conformance/tools.ts";
import { typescript, withGateway } from "../interop/project.ts";
import { allOf, readData, type Check, type Figure } from "./check.ts";
import { takeTour, type Emitted, type Wire } from "./wire/tour.ts";

const REVISIONS: Record<Era, string> = { modern: MODERN, legacy: LEGACY[0] };
const RESULT_TYPES: Readonly<Record<string, string>> = {
  initialize: "InitializeResult",
  "server/discover": "DiscoverResult",
  "tools/list": "ListToolsResult",
  "tools/call": "CallToolResult",
  "prompts/list": "ListPromptsResult",
  "prompts/get": "GetPromptResult",
  "resources/list": "ListResourcesResult",
  "resources/templates/list": "ListResourceTemplatesResult",
  "resources/read": "ReadResourceResult",
  "completion/complete": "CompleteResult",
};
const EVERYTHING = fileURLToPath(import.meta.resolve("@modelcontextprotocol/server-everything/dist/index.js"));

/** A server of each era, with a copy of its input in `<era>.jsonl`. */
function config(): object {
  const tapped = (era: Era, args: string[], reads: Iterable<string>): object => ({
    command: process.execPath,
    args: [...typescript(new URL("wire/tap.ts", import.meta.url)), `${era}.jsonl`, process.execPath, ...args],
    resources: true,
    prompts: true,
    sampling: true,
    roots: true,
    tools: Object.fromEntries([...reads].map((name) => [name, { effect: "read" }])),
  });
  const servers = {
    modern: tapped("modern", typescript(new URL("../conformance/fixture.ts", import.meta.url)), TOOLS.keys()),
    legacy: tapped("legacy", [EVERYTHING], ["get-sum", "get-resource-links", "trigger-elicitation-request"]),
  };
  return { servers, approvals: { wait: "0s" } };
}

function judge(folder: string, era: Era, from: "Server" | "Client", emitted: readonly Emitted[]): Figure {
  const ajv = new Ajv2020({ strict: false, formats: fullFormats });
  ajv.addSchema(readData<object>(folder, "mcp-schema", `${REVISIONS[era]}.json`), "mcp");
  const faults = (type: string, value: unknown): string[] =>
    ajv.validate(`mcp#/$defs/${type}`, value) ? [] : [`${type}: ${ajv.errorsText()} in ${JSON.stringify(value)}`];
  const misses = emitted.flatMap(({ message, answers = "" }) => {
    const { id, method, result } = message;
    if (method !== undefined) return faults(`${from}${id === undefined ? "Notification" : "Request"}`, message);
    if (!result) return faults("JSONRPCErrorResponse", message);
    const type = result.resultType === "input_required" ? "InputRequiredResult" : RESULT_TYPES[answers];
    return [...faults("JSONRPCResultResponse", message), ...faults(type ?? `${from}Result`, result)].slice(0, 1);
  });
  return allOf(`messages to a ${REVISIONS[era]} ${from === "Server" ? "client" : "server"}`, emitted.length, misses);
}

function tapOf(project: string, era: Era): Emitted[] {
  const lines = readFileSync(join(project, `${era}.jsonl`), "utf8")
    .trim()
    .split("\n");
  // Every server is first asked whether it speaks the new revision.
  const messages = lines.map((line) => ({ message: JSON.parse(line) as Wire }));
  return messages.filter(({ message }) => era === "modern" || message.method !== "server/discover");
}

export const check: Check = async (folder) => {
  await import("../build.ts");
  return withGateway(config, async ({ url, folder: project }) => {
    const eras = ["modern", "legacy"] as const;
    const figures: Figure[] = [];
    for (const era of eras) figures.push(judge(folder, era, "Server", await takeTour(url, era)));
    return [...figures, ...eras.map((era) => judge(folder, era, "Client", tapOf(project, era)))];
  });
};
