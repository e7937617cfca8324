import { table } from "../src/cli/terminal.ts";
import type { Figure, Goal, Rows, Scenario } from "./scenario.ts";

interface Verdict extends Goal {
  readonly measured?: number;
  readonly verdict: "met" | "MISSED" | "not measured";
}

export function judge(goal: Goal, rows: Rows): Verdict {
  const own = rows[goal.row]?.[goal.figure];
  const other = goal.of === undefined ? 1 : rows[goal.of]?.[goal.figure];
  if (own === undefined || other === undefined) return { ...goal, verdict: "not measured" };
  return { ...goal, measured: own / other, verdict: own / other <= goal.atMost ? "met" : "MISSED" };
}

function number(value: number | undefined): string {
  return (
    value?.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 }) ?? ""
  );
}

function describe({ row, figure, atMost, of, measured, verdict }: Verdict): string[] {
  const show = (value: number | undefined): string => {
    if (of === undefined || value === undefined) return number(value);
    return atMost < 1 ? `1/${number(1 / value)}` : `${number(value)}×`;
  };
  return [verdict, row, `${figure} ≤ ${show(atMost)}${of === undefined ? "" : ` of ${of}`}`, show(measured)];
}

export function render({ compare }: Scenario, rows: Rows, verdicts: readonly Verdict[]): string {
  const [firstLabel, first] = Object.entries(rows)[0] ?? [];
  if (!first) return "Nothing here can run on this machine.";
  const figures = Object.keys(first) as Figure[];
  const lines = Object.entries(rows).map(([label, row]) => [
    label,
    ...figures.map((figure) => number(row[figure])),
    number((row[compare] ?? NaN) / (first[compare] ?? NaN)),
  ]);
  const measured = table(["", ...figures, `× ${firstLabel}`], lines);
  return verdicts.length === 0
    ? measured
    : `${measured}\n\n${table(["goal", "", "", "measured"], verdicts.map(describe))}`;
}
