// Takes the secrets out of drafts. Each becomes a `${VAR}`, whose value is kept in memory just long enough to lock.
import { homedir } from "node:os";
import { basename, resolve, sep } from "node:path";
import { member } from "../../json/value.ts";
import { readEnvFile } from "../../text/env-file.ts";
import type { Draft, Reach } from "./draft.ts";
import { holdsSecret, isSecretArgument, isSecretHeader, isSecretVariable } from "./secrets.ts";

export interface Variable {
  readonly name: string;
  /** Absent if only the client knows it. */
  readonly value?: string;
  /** What the client's config must say to pass it on. */
  readonly written: string;
  /** Where the secret stands now. Absent if `written` only refers to one, and so may be shown. */
  readonly origin?: string;
}

export interface Cleaned extends Draft {
  readonly variables: readonly Variable[];
}

const REFERENCE = /\$\{(?:(env|input):)?([\w./-]+)(?::-([^}]*))?\}/g;

export function withoutSecrets(drafts: readonly Draft[], project = process.cwd()): Cleaned[] {
  const known = new Map<string, Variable>();
  return drafts.map((draft) => new Cleaner(draft, project, known).clean());
}

class Cleaner {
  readonly #draft: Draft;
  readonly #places: ReadonlyMap<string, string>;
  readonly #known: Map<string, Variable>;
  readonly #used = new Set<Variable>();

  constructor(draft: Draft, project: string, known: Map<string, Variable>) {
    this.#draft = draft;
    this.#known = known;
    const places = { workspaceFolder: project, workspaceFolderBasename: basename(project), userHome: homedir() };
    this.#places = new Map(Object.entries({ ...places, pathSeparator: sep, "/": sep }));
  }

  clean(): Cleaned {
    const { name, reach: given } = this.#draft;
    const simple = (text: string | undefined, what: string): string | undefined =>
      text === undefined ? undefined : this.#text(text, holdsSecret, `${name}_${what}`, what);
    const reach: Reach = {
      command: simple(given.command, "command"),
      args: given.args?.map((text, index) => this.#argument(text, index, given.args?.[index - 1] ?? "")),
      env: mapValues({ ...this.#envFile(), ...given.env }, (key, text) =>
        this.#text(text, (literal) => isSecretVariable(key, literal), key, `env ${key}`),
      ),
      cwd: given.cwd && this.#text(given.cwd, () => false, "", ""),
      url: simple(given.url, "url"),
      transport: given.transport,
      headers: mapValues(given.headers ?? {}, (key, text) => {
        const [scheme = ""] = /^(?:bearer|basic|token) +/i.exec(text) ?? [];
        const suffix = scheme ? "token" : key.replace(/^x-/i, "");
        const origin = `header ${key}${scheme && `, after ${scheme.trim()}`}`;
        return (
          scheme +
          this.#text(text.slice(scheme.length), (literal) => isSecretHeader(key, literal), `${name}_${suffix}`, origin)
        );
      }),
    };
    return { ...this.#draft, reach, variables: [...this.#used] };
  }

  #envFile(): Record<string, string> {
    const { envFile, reach } = this.#draft;
    if (envFile === undefined) return {};
    return readEnvFile(resolve(reach.cwd ?? "", this.#expand(envFile) ?? envFile));
  }

  #argument(text: string, index: number, before: string): string {
    const [, kept = "", flag] = /^((?:--)?([\w-]+)=)/.exec(text) ?? [];
    const label = flag ?? (before.startsWith("--") ? before : `arg_${index + 1}`);
    const origin = `argument ${index + 1}${kept && `, after ${kept}`}`;
    // A padded key ends in =, and is no assignment.
    const prefix = holdsSecret(kept) || kept === text || (text.endsWith("==") && !text.startsWith("--")) ? "" : kept;
    const isSecret = (literal: string): boolean => literal !== "" && isSecretArgument(before, prefix + literal);
    const [wanted, where] = prefix === kept ? [label, origin] : [`arg_${index + 1}`, `argument ${index + 1}`];
    return prefix + this.#text(text.slice(prefix.length), isSecret, `${this.#draft.name}_${wanted}`, where);
  }

  /** The text for the config: one variable for all of it, if its own letters may be a secret. */
  #text(text: string, isSecret: (literal: string) => boolean, wanted: string, where: string): string {
    const literal = text.replace(REFERENCE, (_all, kind, name: string, fallback = "") =>
      kind === undefined && this.#places.has(name) ? "/" : String(fallback),
    );
    if (isSecret(literal)) {
      const origin = `${this.#draft.name}: ${where}`;
      return `\${${this.#declare({ name: wanted, value: this.#expand(text), written: text, origin })}}`;
    }
    return text.replace(
      new RegExp(`${REFERENCE.source}|\\$\\{`, "g"),
      (written, kind?: string, name?: string, fallback?: string) => {
        if (name === undefined || this.#isServersOwn(kind, name)) return `$${written}`;
        const place = kind === undefined ? this.#places.get(name) : undefined;
        if (place !== undefined) return place;
        const value = this.#lookUp(kind, name, fallback);
        const declared = this.#declare({ name: kind === "input" ? shout(name) : name, value, written });
        return `\${${declared}${fallback === undefined ? "" : `:-${fallback}`}}`;
      },
    );
  }

  /** Bridges such as mcp-remote fill in `${NAME}` themselves, from the env of their entry. */
  #isServersOwn(kind: string | undefined, name: string): boolean {
    const given = member(this.#draft.reach.env, name);
    return kind === undefined && typeof given === "string" && !given.includes(`\${${name}`);
  }

  #lookUp(kind: string | undefined, name: string, fallback: string | undefined): string | undefined {
    return (
      (kind === undefined ? this.#places.get(name) : undefined) ??
      process.env[kind === "input" ? shout(name) : name] ??
      fallback
    );
  }

  #expand(text: string): string | undefined {
    let complete = true;
    const expanded = text.replace(REFERENCE, (written, kind: string | undefined, name: string, fallback?: string) => {
      const value = this.#isServersOwn(kind, name) ? written : this.#lookUp(kind, name, fallback);
      complete &&= value !== undefined;
      return value ?? "";
    });
    return complete ? expanded : undefined;
  }

  /** Two servers may each have an API_KEY of their own. Nor may a server's variable steer pinlatch's own process. */
  #declare(variable: Variable): string {
    const steers = /^(?:NODE_|LD_|DYLD_|PINLATCH_|UV_THREAD|(?:PATH|HOME|\w+_PROXY)$)/i.test(variable.name);
    const own = shout(`${this.#draft.name}_${variable.name}`);
    const first =
      variable.origin === undefined ? variable.name.replace(/\W/g, "_") : steers ? own : shout(variable.name);
    for (let count = 0; ; count += 1) {
      const name = count === 0 ? first : count === 1 ? own : `${own}_${count}`;
      const earlier = this.#known.get(name);
      if (earlier && earlier.written !== variable.written) continue;
      const declared = earlier ?? { ...variable, name };
      this.#known.set(name, declared);
      this.#used.add(declared);
      return name;
    }
  }
}

function shout(name: string): string {
  return name
    .replace(/[\W_]+/g, "_")
    .replace(/^(?=\d)/, "_")
    .toUpperCase();
}

function mapValues(
  values: Readonly<Record<string, string>>,
  map: (key: string, value: string) => string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, map(key, value)]));
}
