import { isUtf8 } from "node:buffer";
import { STATUS_CODES } from "node:http";
import { errorBody } from "../../contract/named-errors.ts";
import { isJsonType, textOf } from "../../contract/openapi/description.ts";
import type { Route } from "../../contract/openapi/route.ts";
import { omit } from "../../contract/reshape.ts";
import type { Next } from "../../contract/tool.ts";
import { JsonText } from "../../json/json-text.ts";
import { isObject, member, type Json, type JsonObject } from "../../json/value.ts";
import { stringify } from "../../json/write.ts";
import { success, type Answer } from "../../mcp/messages.ts";
import { lost } from "../failure.ts";
import { statusFailure } from "../http/diagnose.ts";
import type { HttpResponse } from "../http/transfer.ts";
import type { Reply } from "../upstream.ts";

/** How much of an error page an agent is shown, in characters. */
export const MAX_ERROR_TEXT = 2000;

const NEXT_BY_STATUS: Readonly<Record<number, Next>> = {
  400: "fix_arguments",
  403: "stop",
  422: "fix_arguments",
  429: "repeat_later",
};

/** What a response means for the call. `keyed` says that the request carried an idempotency key. */
export function replyTo(route: Route, response: HttpResponse, keyed: boolean): Reply {
  const { status, headers, body } = response;
  const mediaType = String(headers["content-type"] ?? "").toLowerCase();
  if (status < 300) return successOf(route, status, mediaType, body);
  // A redirect often follows a write that did take place.
  const isRedirect = status < 400 && status !== 304;
  if (isRedirect || status === 401 || status === 408 || status >= 500) return statusFailure(response);
  return errorOf(route, response, keyed);
}

function errorOf(route: Route, response: HttpResponse, keyed: boolean): Reply {
  const { status, body } = response;
  const text = new TextDecoder().decode(body);
  const said = readJson(text)?.value;
  const named =
    [codeIn(said), route.statusErrors[status]].find((code) => code && route.errors.has(code)) ??
    route.statusErrors[status];
  // With a key, a bare 409 is how a server says that the first request is still running. Its outcome is open.
  if (status === 409 && keyed && named === undefined) {
    return lost("the API says that this key is still in use (HTTP 409)", { status });
  }
  const code = named ?? codeIn(said) ?? (STATUS_CODES[status] ?? `HTTP ${status}`).toUpperCase().replace(/\W+/g, "_");
  const message = messageIn(said) ?? (isObject(said) ? undefined : textOf(text.slice(0, MAX_ERROR_TEXT)));
  const error = errorBody(
    code,
    message ?? `the API answered with HTTP ${status}`,
    route.errors.get(code),
    detailsIn(said),
  );
  const { retryAfterMs } = statusFailure(response);
  return errorResult({ ...error, next: error.next ?? NEXT_BY_STATUS[status], status, retry_after_ms: retryAfterMs });
}

export function errorResult(error: JsonObject): Answer {
  return success({ content: [{ type: "text", text: stringify(error) }], isError: true });
}

function successOf({ tool, wrapsResult }: Route, status: number, mediaType: string, body: Buffer): Answer {
  const [mimeType = ""] = mediaType.split(";");
  if (body.length > 0 && !isText(mimeType, body)) {
    const data = body.toString("base64");
    const resource = { uri: `pinlatch:result/${tool.name}`, mimeType, blob: data };
    return success({
      content: [mimeType.startsWith("image/") ? { type: "image", mimeType, data } : { type: "resource", resource }],
    });
  }
  const text = new TextDecoder().decode(body);
  const json = isJsonType(mediaType) || tool.outputSchema ? readJson(text) : undefined;
  if (json === undefined) {
    const content = [{ type: "text", text: text || `Done (HTTP ${status}).` }];
    return success({ content, structuredContent: text === "" && tool.outputSchema ? {} : undefined });
  }
  const structuredContent = wrapsResult || !json.isObject() ? JsonText.object({ result: json }) : json;
  const content = [{ type: "text", text: structuredContent.text }];
  return { kind: "result", result: JsonText.object({ content, structuredContent }) };
}

function isText(mimeType: string, body: Buffer): boolean {
  return !mimeType.startsWith("image/") && isUtf8(body) && !body.includes(0);
}

function readJson(text: string): JsonText | undefined {
  try {
    return JsonText.read(text);
  } catch {
    return undefined;
  }
}

/** The places where APIs commonly name an error. */
function codeIn(said: Json | undefined): string | undefined {
  const error = member(said, "error");
  const candidates = [
    member(said, "code"),
    member(error, "code"),
    member(said, "error_code"),
    member(said, "errorCode"),
    error,
  ];
  return candidates
    .map(textOf)
    .find((code) => code && /^[A-Za-z]\w{1,63}$/.test(code))
    ?.toUpperCase();
}

function messageIn(said: Json | undefined): string | undefined {
  const error = member(said, "error");
  const candidates = [
    member(said, "message"),
    member(error, "message"),
    member(said, "detail"),
    member(said, "title"),
    error,
  ];
  return candidates.map(textOf).find(Boolean)?.slice(0, MAX_ERROR_TEXT);
}

/** Whatever else the API said, such as which fields were wrong. */
function detailsIn(said: Json | undefined): Json | undefined {
  if (!isObject(said)) return undefined;
  const rest = omit(said, "ok", "code", "message", "next", "step");
  const keys = Object.keys(rest);
  if (keys.length === 0) return undefined;
  return keys.length === 1 && keys[0] === "details" ? rest.details : rest;
}
