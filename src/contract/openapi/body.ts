import { randomUUID } from "node:crypto";
import type { JsonText } from "../../json/json-text.ts";
import { isArray, isObject, member, type Json, type JsonObject } from "../../json/value.ts";
import { stringify } from "../../json/write.ts";
import type { ObjectText } from "../../mcp/messages.ts";
import { propertiesOf } from "../reshape.ts";
import { textOf } from "./description.ts";
import { styleOf } from "./inputs.ts";
import type { Body, Route } from "./route.ts";
import { entriesOf, ownPairs, scalarText, Unsendable } from "./styles.ts";

interface Encoded {
  readonly type: string;
  readonly text: string;
}

export function encodeBody({ body, parameters }: Route, args: ObjectText): Encoded | undefined {
  const placed = [...parameters.map(({ argument }) => argument), body?.argument ?? []].flat();
  const elsewhere = placed.filter((name) => !body?.shared?.includes(name));
  const rest = args.with(Object.fromEntries(elsewhere.map((name) => [name, undefined])));
  const [first] = Object.keys(rest.value);
  if (body && body.argument === undefined) return body.required || first !== undefined ? encode(body, rest) : undefined;
  if (first !== undefined) throw new Unsendable(`include "${first}", for which the operation has no place`);
  const whole = body?.argument === undefined ? undefined : args.member(body.argument);
  return body && whole && encode(body, whole);
}

function encode(body: Body, { text, value }: JsonText): Encoded {
  if (body.kind === "json") return { type: body.mediaType, text };
  if (body.kind === "text") return { type: body.mediaType, text: scalarText(value) };
  if (!isObject(value)) throw new Unsendable("must give the body as an object");
  return body.kind === "form" ? { type: body.mediaType, text: form(body, value) } : multipart(body, value);
}

function form({ encoding, schema }: Body, fields: JsonObject): string {
  const declared = Object.keys(propertiesOf(schema));
  const pairs = Object.entries(fields).flatMap(([name, value = null]) => {
    const written = member(encoding, name);
    const given = isObject(written) ? written : {};
    // A field that is given no style is written by its content type, which for an object is JSON.
    const isStyled = ["style", "explode", "allowReserved"].some((key) => key in given);
    const isJson = !isStyled && (isObject(value) || (isArray(value) && value.some(isObject)));
    return value === null
      ? []
      : ownPairs(value, styleOf(name, given, isJson ? "json" : "form"), isStyled ? declared : []);
  });
  return pairs.join("&");
}

function multipart({ encoding, files }: Body, fields: JsonObject): Encoded {
  const boundary = randomUUID();
  function part(name: string, value: Json): string {
    const quoted = `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
    const isFile = files.includes(name);
    const isJson = isObject(value) || isArray(value);
    const declared = /^[\w.+-]+\/[\w.+-]+/.exec(textOf(member(member(encoding, name), "contentType")) ?? "")?.[0];
    const type = declared ?? (isJson ? "application/json" : isFile && "application/octet-stream");
    const disposition = `Content-Disposition: form-data; name=${quoted}${isFile ? `; filename=${quoted}` : ""}`;
    const head = [`--${boundary}`, disposition, ...(type ? [`Content-Type: ${type}`] : [])].join("\r\n");
    return `${head}\r\n\r\n${isJson ? stringify(value) : scalarText(value)}\r\n`;
  }
  const parts = Object.entries(fields).flatMap(([name, value = null]) => {
    if (isArray(value)) return entriesOf(value).map(([, item]) => part(name, item));
    return value === null ? [] : [part(name, value)];
  });
  return { type: `multipart/form-data; boundary=${boundary}`, text: `${parts.join("")}--${boundary}--\r\n` };
}
