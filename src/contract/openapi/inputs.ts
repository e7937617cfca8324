// An operation's parameters and body, as the arguments of a tool.
import { isObject, member, type JsonObject } from "../../json/value.ts";
import { stringify } from "../../json/write.ts";
import { omit, propertiesOf, requiredOf, listOf, typesOf } from "../reshape.ts";
import { flagOf, follow, isJsonType, KEY_EXTENSION, textOf, Unsupported, type Operation } from "./description.ts";
import type { Body, Parameter, Style } from "./route.ts";
import type { Schemas } from "./schemas.ts";

/** Headers that frame or route a request, or carry its credentials. No argument may set them. */
const RESERVED_HEADER =
  /^(accept(-encoding)?|authorization|cookie|host|connection|keep-alive|upgrade|expect|te|trailer|forwarded|content-(type|length|encoding)|(proxy|transfer|x-forwarded)-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url|x-host)$/;
const KEY_HEADER = /idempoten/i;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

const STYLES = {
  path: ["simple", "label", "matrix"],
  query: ["form", "spaceDelimited", "pipeDelimited", "deepObject"],
  header: ["simple"],
  cookie: ["form"],
} as const;

/** In order of preference. */
const BODY_KINDS: readonly (readonly [Body["kind"], (mediaType: string) => boolean])[] = [
  ["json", (type) => isJsonType(type) || /^(\*|application)\/\*/.test(type)],
  ["form", (type) => type.startsWith("application/x-www-form-urlencoded")],
  ["multipart", (type) => type.startsWith("multipart/form-data")],
  ["text", (type) => !type.startsWith("multipart/") && !type.includes("*")],
];

/** What says nothing about an object's keys, and so may be left behind when its properties become arguments. */
const FLAT_KEYWORDS = ["type", "properties", "required", "title", "description", "examples", "default", "deprecated"];

interface Inputs {
  readonly parameters: readonly Parameter[];
  readonly body?: Body;
  readonly requiredKeyHeader?: string;
}

/** `supplied` holds the headers and `?query` names that the config sets, in lower case. */
export function inputsOf(
  root: JsonObject,
  operation: Operation,
  schemas: Schemas,
  supplied: ReadonlySet<string>,
): Inputs {
  // An operation's own parameter comes later, and so replaces the path's.
  const declared = new Map<string, JsonObject>();
  for (const parameter of listOf(operation.fields.parameters).map((written) => follow(root, written))) {
    const name = textOf(parameter.name) ?? "";
    declared.set(`${textOf(parameter.in)} ${parameter.in === "header" ? name.toLowerCase() : name}`, parameter);
  }
  for (const [, name = ""] of operation.path.matchAll(/\{([^{}]*)\}/g)) {
    if (!declared.has(`path ${name}`)) declared.set(`path ${name}`, { in: "path", name, schema: { type: "string" } });
  }
  const parameters: Parameter[] = [];
  const taken = new Set<string>();
  let requiredKeyHeader: string | undefined;
  for (const parameter of declared.values()) {
    const header = parameter.in === "header" ? (textOf(parameter.name) ?? "").toLowerCase() : "";
    if (RESERVED_HEADER.test(header) || supplied.has(parameter.in === "cookie" ? "cookie" : header)) continue;
    if (parameter.in === "query" && supplied.has(`?${textOf(parameter.name)?.toLowerCase()}`)) continue;
    const isKey = KEY_HEADER.test(header) || (header !== "" && parameter[KEY_EXTENSION] === true);
    if (!isKey) parameters.push(parameterOf(parameter, schemas, taken));
    else if (flagOf(parameter.required)) requiredKeyHeader = header;
  }
  return { parameters, body: bodyOf(follow(root, operation.fields.requestBody), schemas, taken), requiredKeyHeader };
}

export function styleOf(name: string, written: JsonObject, usual: string): Style {
  const style = textOf(written.style) ?? usual;
  const explode = flagOf(written.explode) ?? style === "form";
  return { name, style, explode, allowReserved: flagOf(written.allowReserved) === true };
}

function parameterOf(written: JsonObject, schemas: Schemas, taken: Set<string>): Parameter {
  const name = textOf(written.name);
  const place = (["path", "query", "header", "cookie"] as const).find((known) => known === written.in);
  if (!name) throw new Unsupported("a parameter has no name");
  if (!place) {
    const given = stringify(written.in ?? null);
    throw new Unsupported(`\`in\` of the parameter ${name} is ${given}, and must be path, query, header or cookie`);
  }
  if ((place === "header" || place === "cookie") && !HEADER_NAME.test(name)) {
    throw new Unsupported(`"${name}" cannot be the name of a ${place}`);
  }
  const style = styleOf(name, written, STYLES[place][0]);
  if (!STYLES[place].some((known) => known === style.style)) {
    throw new Unsupported(`a ${place} parameter cannot have the style ${style.style}`);
  }
  const [mediaType, media] = Object.entries(isObject(written.content) ? written.content : {})[0] ?? [];
  const schema = schemas.convert(written.schema ?? member(media, "schema"));
  return {
    ...style,
    ...(mediaType && isJsonType(mediaType) && { style: "json" }),
    in: place,
    argument: claim(name.replace(/[^\w.-]+/g, "_").replace(/(?<=.)_$/, ""), place, taken),
    required: place === "path" || flagOf(written.required) === true,
    schema: omit({ ...schema, description: textOf(written.description) ?? schema.description }),
  };
}

function claim(wanted: string, place: string, taken: Set<string>): string {
  let name = wanted;
  while (taken.has(name)) name += `_${place}`;
  taken.add(name);
  return name;
}

function bodyOf(written: JsonObject, schemas: Schemas, taken: Set<string>): Body | undefined {
  const content = isObject(written.content) ? written.content : {};
  const offered = Object.keys(content);
  if (offered.length === 0) return undefined;
  const [choice] = BODY_KINDS.flatMap(([kind, fits]) => offered.filter(fits).map((type) => ({ kind, type })));
  if (!choice) throw new Unsupported(`its body is ${offered.join(" or ")}`);
  const { kind, type } = choice;
  const declared = schemas.open(schemas.convert(member(content[type], "schema")));
  const schema =
    kind === "text" && declared.type !== "string" ? { type: "string", description: `The body, as ${type}.` } : declared;
  const required = flagOf(written.required) === true;
  const encoding = member(content[type], "encoding");
  const isFile = (field: JsonObject): boolean =>
    field.format === "binary" || "contentMediaType" in field || (isObject(field.items) && isFile(field.items));
  const fields = kind === "multipart" ? Object.entries(propertiesOf(schema)) : [];
  return {
    kind,
    mediaType: type.includes("*") ? "application/json" : type,
    required,
    argument: spreads(schema, required, taken) ? undefined : claim("body", "content", taken),
    schema,
    encoding: isObject(encoding) ? encoding : {},
    files: fields.filter(([, field]) => isObject(field) && isFile(schemas.open(field))).map(([name]) => name),
  };
}

/** Whether a body's properties can be arguments themselves, and still mean the same. */
function spreads(schema: JsonObject, required: boolean, taken: ReadonlySet<string>): boolean {
  const isRecord = schema.type === undefined ? isObject(schema.properties) : typesOf(schema).includes("object");
  if (!isRecord || (!required && requiredOf(schema).length > 0)) return false;
  const names = [...Object.keys(propertiesOf(schema)), ...requiredOf(schema)];
  if (taken.size === 0 && required) return true;
  const isFlat = Object.keys(omit(schema, ...FLAT_KEYWORDS)).every(
    (keyword) => keyword === "additionalProperties" && schema[keyword] === false,
  );
  return (
    isFlat && names.length > 0 && names.every((name) => !taken.has(name) && Object.hasOwn(propertiesOf(schema), name))
  );
}

export function inputSchemaOf({ parameters, body }: Inputs): JsonObject {
  const spread = body?.argument === undefined ? body?.schema : undefined;
  if (spread && parameters.length === 0) return { ...spread, type: "object" };
  const whole = body?.argument === undefined ? [] : [{ ...body, argument: body.argument }];
  const named = [...parameters, ...whole];
  const required = [...named.filter((input) => input.required).map(({ argument }) => argument), ...requiredOf(spread)];
  return {
    type: "object",
    properties: {
      ...Object.fromEntries(named.map(({ argument, schema }) => [argument, schema])),
      ...propertiesOf(spread),
    },
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}
