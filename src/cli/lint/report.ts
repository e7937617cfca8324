import type { Finding } from "../../contract/lint/lint.ts";
import { SEVERITIES, type Severity } from "../../contract/lint/rule.ts";
import { counted } from "../../text/counted.ts";
import { groupBy } from "../../text/group.ts";
import { formatPlace, type Place } from "../../text/problem.ts";
import { someOf } from "../../text/some-of.ts";
import { visible } from "../../text/visible.ts";
import { paint } from "../terminal.ts";

/** How many findings of one rule are spelled out, unless all are asked for. */
const SHOWN = { error: 10, warning: 3 };
const COLOURS = { error: "red", warning: "yellow", note: "dim" } as const;

type Placed = Finding & { readonly at?: Place };

export interface Report {
  readonly name: string;
  readonly tools: number;
  readonly tokens: number;
  readonly findings: readonly Placed[];
}

/** A block for each rule with errors or warnings, and one line for each rule with notes. */
export function renderReport({ name, tools, tokens, findings }: Report, all: boolean): string {
  const groups = groupBy(findings, ({ severity, rule }) => `${severity} ${rule}`);
  const blocks: string[] = [];
  const notes: string[] = [];
  let hidden = false;
  for (const group of groups.values()) {
    const [first] = group;
    const shown = all ? Infinity : first.severity === "note" ? 1 : SHOWN[first.severity];
    hidden ||= group.length > shown;
    const more = group.length > 1 ? `; and ${group.length - 1} more like it` : "";
    if (all || first.severity !== "note") blocks.push(block(first, group, shown));
    else notes.push(`${heading(first)}  ${line(first, 2)}${more}`);
  }
  const counts = SEVERITIES.map((severity) => count(findings, severity)).join(", ");
  const size = `${counted(tools, "tool")}, about ${tokens.toLocaleString("en")} tokens`;
  const summary = `${visible(name)}: ${size}. ${findings.length > 0 ? counts : "No findings"}.${hidden ? " --all shows each." : ""}`;
  return [...blocks, ...(notes.length > 0 ? [notes.join("\n")] : []), summary].join("\n\n");
}

function block(first: Placed, group: readonly Placed[], shown: number): string {
  const lines = group.slice(0, shown).map((finding) => {
    const place = finding.at ? paint("dim", ` (${visible(formatPlace(finding.at))})`) : "";
    return `  ${line(finding, shown === Infinity ? Infinity : 3)}${place}`;
  });
  const more = group.length > shown ? [`  and ${group.length - shown} more`] : [];
  return [heading(first), ...lines, ...more, `  fix: ${first.fix}`].join("\n");
}

function heading({ severity, rule }: Finding): string {
  return `${paint(COLOURS[severity], severity)} ${paint("bold", rule)}`;
}

function line({ tools, message }: Finding, named: number): string {
  const who = tools.length > named + 1 && named < 3 ? counted(tools.length, "tool") : someOf(tools, named);
  return visible(tools.length === 0 ? message : `${who}: ${message}`);
}

function count(findings: readonly Finding[], severity: Severity): string {
  return counted(findings.filter((finding) => finding.severity === severity).length, severity);
}
