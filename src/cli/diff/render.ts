import { groupChanges, isVersionChange, type Change, type Finding } from "../../contract/diff/change.ts";
import { SEVERITIES } from "../../contract/diff/rules.ts";
import { ONLY_DEPLOYMENT } from "../../contract/lock.ts";
import { stringify } from "../../json/write.ts";
import { counted } from "../../text/counted.ts";
import { someOf } from "../../text/some-of.ts";
import { visible } from "../../text/visible.ts";
import { paint } from "../terminal.ts";

const LISTED_TOOLS = 8;
const WITNESS_LENGTH = 400;
const COLOURS = { breaking: "red", review: "yellow", safe: "green" } as const;

/** Changes as terminal text, the gravest first. With `all`, a finding lists every one of its tools. */
export function renderChanges(changes: readonly Change[], { all = false }: { all?: boolean } = {}): string {
  const findings = groupChanges(changes.filter((change) => !isVersionChange(change)));
  const versions = changes.filter(isVersionChange).map((change) => visible(versionLine(change)));
  const blocks = findings.map((finding) => renderFinding(finding, all));
  return [versions.join("\n"), ...blocks, summaryLine(findings)].filter(Boolean).join("\n\n");
}

function renderFinding(finding: Finding, all: boolean): string {
  const [{ severity, rule, waived }] = finding.changes;
  const label = waived === undefined ? paint(COLOURS[severity], severity.padEnd(8)) : paint("dim", "waived  ");
  const head = `${label}  ${paint("bold", visible(subjectOf(finding)))}  ${paint("dim", `${rule} ${finding.id}`)}`;
  const body = [
    highlight(oneLine(finding.message)),
    ...detailsOf(finding, all).map(([name, text]) => `${name}: ${oneLine(text)}`),
  ];
  return [head, ...body.map((line) => `  ${line}`)].join("\n");
}

/** Line breaks are harmless as spaces, and easier to read so. */
export function oneLine(text: string): string {
  return visible(text.replace(/[ \t\r\n]+/g, " "));
}

function highlight(text: string): string {
  return text.replace(/\[-.{1,5000}?-\]|\{\+.{1,5000}?\+\}/g, (edit) =>
    paint(edit.startsWith("[") ? "red" : "green", edit),
  );
}

export function versionLine(change: Change): string {
  return `${serverOf(change) ?? "server"}: ${change.message}`;
}

function serverOf({ server, deployment }: Change): string | undefined {
  return deployment === undefined || deployment === ONLY_DEPLOYMENT ? server : `${server}@${deployment}`;
}

export function subjectOf({ changes }: Finding): string {
  const [first] = changes;
  const server = serverOf(first);
  if (changes.length > 1) return `${changes.length} tools${server === undefined ? "" : ` of ${server}`}`;
  return [server, first.tool].filter(Boolean).join(".") || "the server";
}

/** What stands under a finding's message, as labels and texts. */
export function detailsOf({ changes, message }: Finding, all: boolean): [label: string, text: string][] {
  const [{ tool, witness, example, waived }] = changes;
  const details: [string, string][] = [];
  // A summary leaves out what differs from tool to tool.
  const summed = changes.some((change) => change.message !== message);
  if (all && summed) {
    details.push(...changes.map((change): [string, string] => ["-", `${change.tool}: ${change.message}`]));
  } else if (changes.length > 1) {
    details.push(["tools", `${toolList(changes, all)}${summed ? " (`diff --all` shows each)" : ""}`]);
  }
  if (witness !== undefined) details.push(["now fails", `${tool} ${shorten(stringify(witness))}`]);
  if (example !== undefined) details.push(["may now return", shorten(stringify(example))]);
  if (waived !== undefined) details.push(["waived", waived]);
  return details;
}

function toolList(changes: readonly Change[], all: boolean): string {
  const names = changes.map(({ tool, rule, renamedTo }) => (rule === "tool-renamed" ? `${tool} → ${renamedTo}` : tool));
  return someOf(names, all ? Infinity : LISTED_TOOLS);
}

function shorten(text: string): string {
  return text.length > WITNESS_LENGTH ? `${text.slice(0, WITNESS_LENGTH)}… (${text.length} characters)` : text;
}

export function summaryLine(findings: readonly Finding[]): string {
  if (findings.length === 0) return "No change in meaning.";
  const firsts = findings.map(({ changes }) => changes[0]);
  const open = firsts.filter(({ waived }) => waived === undefined);
  const counts = SEVERITIES.map((severity) => `${open.filter((one) => one.severity === severity).length} ${severity}`);
  if (open.length < firsts.length) counts.push(`${firsts.length - open.length} waived`);
  return `${counted(findings.length, "finding")}: ${counts.join(", ")}.`;
}
