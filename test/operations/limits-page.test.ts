import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";

const UNITS: Record<string, number> = {
  KiB: 2 ** 10,
  MiB: 2 ** 20,
  ms: 1,
  s: 1000,
  minutes: 60_000,
  hours: 3_600_000,
  days: 86_400_000,
};

const page = readFileSync(join(ROOT, "docs/limits.md"), "utf8");
const rows = [...page.matchAll(/^\|.*?\| ([\d,]+) ?(\w*) \|.*\| \[([\w.]+)\]\(\.\.\/src\/(.+)\) \|$/gm)].map(
  ([, number = "", unit = "", name = "", file = ""]) => ({
    number: Number(number.replaceAll(",", "")),
    unit,
    name,
    file,
  }),
);

test("each limit on the page has its constant's value", async () => {
  expect(rows).toHaveLength(page.split("](../src/").length - 1);
  for (const { number, unit, name, file } of rows) {
    const value = name.split(".").reduce((from, key) => from[key], await import(join(ROOT, "src", file)));
    const scale = unit === "" || /_(DAYS|SECONDS)$/.test(name) ? 1 : UNITS[unit]!;
    expect({ name, value: number * scale }).toEqual({ name, value });
  }
});

test("each exported MAX_ constant has a row", () => {
  const files = readdirSync(join(ROOT, "src"), { recursive: true, encoding: "utf8" }).filter((f) => f.endsWith(".ts"));
  const exported = files.flatMap((file) =>
    [...readFileSync(join(ROOT, "src", file), "utf8").matchAll(/^export const (MAX_\w+)/gm)].map(
      ([, name]) => `${file.replaceAll("\\", "/")} ${name}`,
    ),
  );
  const known = new Set(rows.map(({ file, name }) => `${file} ${name}`));
  expect(exported.filter((constant) => !known.has(constant))).toEqual([]);
});
