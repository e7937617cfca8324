import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readMenu } from "../../src/contract/menu-file.ts";
import { generateTypes } from "../../src/contract/types/generate-types.ts";
import { folder, ROOT } from "../support/cli.ts";

function compile(files: Record<string, string>, outside: string[] = []) {
  const compilerOptions = { typeRoots: [join(ROOT, "node_modules/@types")] };
  const config = { extends: join(ROOT, "tsconfig.json"), compilerOptions, include: ["*.ts", ...outside] };
  const cwd = folder({ ...files, "tsconfig.json": JSON.stringify(config), "package.json": '{"type":"module"}' });
  const { status, stdout } = spawnSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")], {
    cwd,
    encoding: "utf8",
  });
  return { status, stdout };
}

test("tools, calls and results fit the vendors' own SDK types", () => {
  expect(compile({}, [join(ROOT, "test/contract/fixtures/sdk-shapes.ts")])).toEqual({ status: 0, stdout: "" });
});

test("generated types take a right handler, and refuse wrong ones", () => {
  const awkward = {
    name: "2-odd.tool",
    description: "Ends a comment */ throw 1; /*\u2028",
    inputSchema: {
      type: "object",
      properties: {
        "a-b": { type: ["string", "null"] },
        pair: { type: "array", items: [{ type: "string" }, { type: "integer" }], additionalItems: false, minItems: 2 },
        tree: { $ref: "#/$defs/Tree" },
        counts: { type: "object", additionalProperties: { type: "number" } },
      },
      $defs: { Tree: { type: "object", properties: { kids: { type: "array", items: { $ref: "#/$defs/Tree" } } } } },
    },
  };
  const use = `import type { Adjustment, Tools } from "./invoices.ts";
import type { Tools as Odd } from "./odd.ts";
type Post = Tools["post_invoice_adjustment"];
type Handler = (input: Post["input"]) => Post["output"] | { error: Post["errors"] };
((input) => ({ posting_id: "P", invoice_id: input.invoice_id, new_total: input.amount, currency: input.currency })) satisfies Handler;
(() => ({ error: "PERIOD_CLOSED" })) satisfies Handler;
// @ts-expect-error another tool's error
(() => ({ error: "GR_MISSING" })) satisfies Handler;
// @ts-expect-error a missing field
(() => ({ posting_id: "P" })) satisfies Handler;
// @ts-expect-error no such argument
((input) => input.total) satisfies Handler;
// @ts-expect-error not in the enum
"freight" satisfies Post["input"]["adjustment_type"];
((adjustment: Adjustment) => ({ ...adjustment, approval_id: "a" })) satisfies (asked: Adjustment) => Post["input"];
type Input = Odd["2-odd.tool"]["input"];
({ "a-b": null, pair: ["a", 1], tree: { kids: [{ kids: [] }] }, counts: { x: 1 } }) satisfies Input;
// @ts-expect-error a short tuple
({ pair: ["a"] }) satisfies Input;
// @ts-expect-error deep inside the recursion
({ tree: { kids: [{ kids: [5] }] } }) satisfies Input;
`;
  const invoices = generateTypes(readMenu("examples/invoices/contract.yaml")).source;
  const odd = generateTypes({ tools: [awkward, { name: "2_odd_tool" }] }).source;
  expect(compile({ "invoices.ts": invoices, "odd.ts": odd, "use.ts": use })).toEqual({ status: 0, stdout: "" });
});
