import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command } from "commander";
import { expect, test } from "vitest";
import { LOADERS } from "../../src/cli/commands.ts";
import { folder, pinlatch, ROOT } from "../support/cli.ts";

const read = (file: string) => readFileSync(join(ROOT, file), "utf8");

test("the reference names every command, and only options that they have", async () => {
  const commands = new Map<string, Command>();
  for (const [name, load] of Object.entries(LOADERS)) {
    const command = new Command(name);
    (await load()).define(command);
    commands.set(name, command);
    for (const each of command.commands) commands.set(`${name} ${each.name()}`, each);
  }
  const table = read("docs/cli.md").split("## Commands")[1]!.split("\n## ")[0]!;
  const forms = [...table.matchAll(/^\| (`.*?`) \| /gm)].flatMap(([, cell]) => cell!.slice(1, -1).split("`, `"));
  const nameOf = (form: string) => /^[a-z]+(?: [a-z]+)?/.exec(form)![0];

  const named = new Set(forms.map(nameOf).flatMap((name) => [name, name.split(" ")[0]!]));
  expect([...named].sort()).toEqual([...commands.keys()].sort());
  for (const form of forms) {
    const flags = commands.get(nameOf(form))!.options.map(({ long }) => long);
    expect(flags, form).toEqual(expect.arrayContaining(form.match(/--[a-z-]+/g) ?? []));
  }
});

test("every link between the docs leads to a file and a heading", () => {
  const pages = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
  const anchorsOf = (page: string) =>
    [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading!
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test.for([
  ["chek", 'change it to "check"'],
  ["audit lst", 'change it to "list"'],
  ["check --offlin", "use --offline"],
  ["init npx -y server", "[-- COMMAND...]"],
  ["ops resolve op_1", "--as"],
  ["check -c", "--config"],
  ["lint nothing.json", "no such file"],
  ["lint empty.json", "is empty"],
  ["init -c empty.json/pinlatch.yaml -- server", "cannot be written"],
  ["audit --since 2027-02-31", "a real date"],
  ["login shop --port 70000", "0 to 65535"],
  ["init --from cursr", 'change it to "cursor"'],
])("`%s` is bad usage, and says what to do", async ([line, hint]) => {
  const { code, stdout, stderr } = await pinlatch(line!.split(" "), { cwd: folder({ "empty.json": "" }) });

  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/error \w+: .*\n {2}fix: .*\n$/);
  expect(stderr).toContain(hint);
});

test("a job with no secrets can judge the config, but is not given the lock for a promoted version", async () => {
  const config = `${read("examples/operations/pinlatch.yaml")}\nledger: { url: "\${UNSET_DATABASE_URL}" }\n`;
  const cwd = folder({ "pinlatch.yaml": config, "pinlatch.lock": read("examples/operations/pinlatch.lock") });
  const run = (line: string) => pinlatch(line.split(" "), { cwd });

  expect((await run("check --offline")).code).toBe(0);
  expect((await run("lint --toolbox @lock --fail-on error")).code).toBe(0);
  expect(await run("lint")).toMatchObject({ code: 2, stderr: expect.stringContaining("@lock") });
  expect(await run("check")).toMatchObject({ code: 2, stderr: expect.stringContaining("UNSET_DATABASE_URL") });

  appendFileSync(join(cwd, "pinlatch.yaml"), "env_file: absent.env\n");
  expect((await run("check --offline")).code).toBe(0);
  expect(await run("check")).toMatchObject({ code: 2, stderr: expect.stringContaining("absent.env") });
});
