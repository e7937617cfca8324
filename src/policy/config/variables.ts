import { existsSync } from "node:fs";
import { isArray, isObject, member, type Json, type JsonPath } from "../../json/value.ts";
import { readEnvFile } from "../../text/env-file.ts";
import type { Report } from "./spot.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const VARIABLE = /\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}|\$\{/g;

/** Begins what `init` prints in the place of a secret. */
export const PLACEHOLDER = "<PASTE from";

/** The policy is the same in every environment, so that what was reviewed is what runs. */
const POLICY =
  /^(?:servers\/[^/]+\/(?:deployments\/[^/]+\/)?tools|workflows|limits|auth\/admins|approvals\/by|toolboxes\/[^/]+\/(?:allow|developers|describe))$/;

/** The config with each `${VAR}` and `${VAR:-default}` filled in. One that is unset stays as it was written. */
export function fillVariables(report: Report, environment: Environment, isNeeded: (path: JsonPath) => boolean): Json {
  const { value } = report.source;
  const named = member(value, "env_file");
  const envFile = typeof named === "string" ? report.root.file(named) : undefined;
  // A file of secrets is seldom in a checkout.
  const isRead = envFile !== undefined && (isNeeded(["env_file"]) || existsSync(envFile));
  const saved = isRead ? readEnvFile(envFile) : {};

  function fillText(text: string, path: JsonPath): string {
    return text.replace(VARIABLE, (written, name?: string, fallback?: string) => {
      if (written === "$${") return "${";
      const spot = report.root.in(...path);
      if (name === undefined) {
        spot.fault("bad_variable", "this ${ starts no variable.", "write ${NAME}, or $${ for the text itself.");
        return written;
      }
      const given = [environment[name], saved[name]].find((found) => typeof found === "string");
      // A client that cannot fill in a reference passes it on as it is.
      if (given?.startsWith(PLACEHOLDER) || given === written) {
        spot.fault("unset_variable", `${name} still holds its placeholder.`, "put the secret in the client's config.");
      }
      if (fallback !== undefined) return given || fallback;
      if (given === undefined && isNeeded(path)) {
        const fix = "set it, or put it in a file that `env_file` names.";
        spot.fault("unset_variable", `the environment variable ${name} is not set.`, fix);
      }
      return given ?? written;
    });
  }

  function fill(part: Json, path: JsonPath): Json {
    if (POLICY.test(path.join("/"))) return part;
    if (typeof part === "string") return fillText(part, path);
    if (isArray(part)) return part.map((item, index) => fill(item, [...path, index]));
    if (!isObject(part)) return part;
    const entries = Object.entries(part).filter(([, item]) => item !== undefined);
    return Object.fromEntries(entries.map(([key, item]) => [key, fill(item ?? null, [...path, key])]));
  }

  return fill(value, []);
}

/** An unset variable has been reported already, so the text around it needs no second complaint. */
export function isUnfilled(text: string): boolean {
  return text.includes("${");
}
