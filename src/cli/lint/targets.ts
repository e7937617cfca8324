import type { Finding } from "../../contract/lint/lint.ts";
import type { Menu } from "../../contract/tool.ts";
import { isObject, member } from "../../json/value.ts";
import type { Toolbox } from "../../policy/policy.ts";
import { menuOf } from "../../release/versions/version.ts";
import type { Place } from "../../text/problem.ts";
import { readYamlFile } from "../../text/yaml-file.ts";
import { offlinePolicy, resolveMenu, servedToolbox, type MenuSource } from "../menu-source.ts";

const WRITTEN_AS: Readonly<Record<string, string>> = { inputSchema: "input", outputSchema: "output" };

/** A menu to lint, and the way from a finding to the line on which a person would act. */
interface Target {
  readonly name: string;
  readonly menu: Menu;
  readonly placeOf: (finding: Finding) => Place | undefined;
}

/** The file, or else each toolbox of the config: a model only ever sees one at a time. */
export async function resolveTargets(source: MenuSource): Promise<Target[]> {
  if (source.file === undefined) {
    const policy = await offlinePolicy(source.config);
    // A version with no name, as in `@lock`, is that version of each.
    const { toolbox = "" } = source;
    const choices = /^(?:@|$)/.test(toolbox) ? [...policy.toolboxes.keys()].map((name) => name + toolbox) : [toolbox];
    const targets: Target[] = [];
    for (const choice of choices) targets.push(toolboxTarget(await servedToolbox(policy, choice)));
    return targets;
  }
  const menu = await resolveMenu(source);
  const { value, placeOf } = readYamlFile(source.file);
  // Only a contract file is written by hand. A line in a saved list or a lock helps nobody.
  const isContract = isObject(member(value, "tools"));
  return [
    {
      name: source.file,
      menu,
      placeOf: ({ tools: [tool], path: [field = "", ...rest] }) =>
        isContract && tool !== undefined ? placeOf(["tools", tool, WRITTEN_AS[field] ?? field, ...rest]) : undefined,
    },
  ];
}

function toolboxTarget(toolbox: Toolbox): Target {
  const { behaviours = [], ...menu } = menuOf(toolbox);
  const entryOf = (tool: string): Place | undefined => toolbox.tools.get(tool)?.policy.at;
  return {
    name: `toolbox ${toolbox.name}`,
    // A tool with no entry is treated as a write, but nobody has said that it is one.
    menu: { ...menu, behaviours: new Map([...behaviours].filter(([tool]) => entryOf(tool))) },
    placeOf: ({ tools: [tool] }) => (tool === undefined ? toolbox.at : entryOf(tool)),
  };
}
