import { isObject, member, type Json, type JsonObject } from "../../json/value.ts";
import { resolvePointer } from "../../schema/pointer.ts";
import { InputError, type Place } from "../../text/problem.ts";
import type { YamlFile } from "../../text/yaml-file.ts";
import { listOf, omit } from "../reshape.ts";

/** On an operation that `export` wrote: the tool's fields for which OpenAPI has no word. Its schemas are verbatim. */
export const TOOL_EXTENSION = "x-mcp-tool";
/** On a header that `export` wrote: it carries the idempotency key, whatever its name, and so is no argument. */
export const KEY_EXTENSION = "x-mcp-key";

const METHODS = ["get", "put", "post", "delete", "patch", "head", "options"];
const MAX_REFERENCE_CHAIN = 32;

/** Why one operation cannot be a tool. The others are not affected. */
export class Unsupported extends Error {}

export interface Operation {
  /** Its `operationId`, or else one made of its method and path. */
  readonly id: string;
  /** In capitals. */
  readonly method: string;
  readonly path: string;
  /** With the path's own parameters and servers taken in. */
  readonly fields: JsonObject;
  readonly at: () => Place;
}

/** An OpenAPI 3.0 or 3.1 description. */
export interface Description {
  readonly root: JsonObject;
  /** 3.0, whose schemas are a dialect of their own. */
  readonly isOlder: boolean;
  readonly operations: readonly Operation[];
}

export function readDescription(source: YamlFile): Description {
  const root = source.value;
  const version = member(root, "openapi");
  // YAML reads an unquoted 3.0 as the number 3.
  const minor = /^3(?:\.([01])(?:\.|$)|$)/.exec(
    typeof version === "number" || typeof version === "string" ? `${version}` : "",
  );
  if (!isObject(root) || !minor) {
    const isSwagger = member(root, "swagger") !== undefined;
    throw new InputError({
      at: source.placeOf(["openapi"]),
      code: "not_openapi",
      cause: isSwagger ? "this is Swagger 2.0." : "this is no OpenAPI 3.0 or 3.1 description.",
      fix: isSwagger ? "convert it to OpenAPI 3, for example with swagger2openapi." : "check its `openapi` field.",
    });
  }
  return { root, isOlder: minor[1] !== "1", operations: operationsOf(root, source) };
}

function operationsOf(root: JsonObject, source: YamlFile): Operation[] {
  const ids = new Set<string>();
  const paths = Object.entries(isObject(root.paths) ? root.paths : {}).filter(([path]) => !path.startsWith("x-"));
  return paths.flatMap(([path, written]) => {
    const item = pathItem(root, written, () => source.placeOf(["paths", path]));
    return METHODS.flatMap((method) => {
      const fields = item[method];
      if (!isObject(fields)) return [];
      const fromPath = [method, ...(path.match(/[\w-]+/g) ?? [])].join("_");
      let id = typeof fields.operationId === "string" && fields.operationId !== "" ? fields.operationId : fromPath;
      while (ids.has(id)) id += `_${method}`;
      ids.add(id);
      const parameters = [...listOf(item.parameters), ...listOf(fields.parameters)];
      const at = (): Place => source.placeOf(["paths", path, method]);
      return { id, method: method.toUpperCase(), path, fields: { servers: item.servers, ...fields, parameters }, at };
    });
  });
}

function pathItem(root: JsonObject, written: Json | undefined, at: () => Place): JsonObject {
  try {
    return follow(root, written);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    const fix = "bundle the description into one file, in which every $ref resolves.";
    throw new InputError({ at: at(), code: "bad_reference", cause: `${error.message}.`, fix });
  }
}

/** What a reference points to. Other files and addresses are never read. */
export function target(root: JsonObject, ref: string): Json {
  const found = resolvePointer(root, ref);
  if (found !== undefined) return found;
  throw new Unsupported(`it refers to ${ref}, which is not in this file`);
}

/** A parameter, body, response or path, through any references. */
export function follow(root: JsonObject, written: Json | undefined): JsonObject {
  let part = isObject(written) ? written : {};
  for (let hops = 0; typeof part.$ref === "string"; hops += 1) {
    if (hops > MAX_REFERENCE_CHAIN) throw new Unsupported(`the reference ${part.$ref} leads in a circle`);
    const found = target(root, part.$ref);
    part = { ...(isObject(found) && found), ...omit(part, "$ref") };
  }
  return part;
}

/** The first of a list of servers, with its variables at their defaults. */
export function serverUrl(servers: Json | undefined): string | undefined {
  const [server] = listOf(servers);
  const url = member(server, "url");
  if (typeof url !== "string") return undefined;
  return url.replace(/\{([^{}]*)\}/g, (whole, name: string) => {
    const value = member(member(member(server, "variables"), name), "default");
    return typeof value === "string" || typeof value === "number" ? String(value) : whole;
  });
}

export function isJsonType(mediaType: string): boolean {
  return /^[\w.+-]+\/([\w.+-]+\+)?json\s*(;|$)/i.test(mediaType);
}

export function textOf(value: Json | undefined): string | undefined {
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

/** Authors also write `"true"`, and `yes` as YAML 1.1 allowed. To take those for unset would change a request. */
export function flagOf(value: Json | undefined): boolean | undefined {
  if (typeof value !== "string") return typeof value === "boolean" ? value : undefined;
  if (/^(true|yes|on)$/i.test(value)) return true;
  return /^(false|no|off)$/i.test(value) ? false : undefined;
}
