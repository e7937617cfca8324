import { isObject, type JsonObject } from "../../json/value.ts";
import { listedErrors } from "../named-errors.ts";
import { omit } from "../reshape.ts";
import type { ToolDefinition } from "../tool.ts";
import {
  flagOf,
  serverUrl,
  textOf,
  TOOL_EXTENSION,
  Unsupported,
  type Description,
  type Operation,
} from "./description.ts";
import { inputSchemaOf, inputsOf } from "./inputs.ts";
import { outputsOf } from "./outputs.ts";
import { OPERATION_KEY, withOperation, type Route } from "./route.ts";
import { Schemas } from "./schemas.ts";

/** Makes the tool for an operation, or throws `Unsupported`. */
type Derive = (operation: Operation, name: string) => Route;

/** `supplied` holds the headers and `?query` names that the config sets, in lower case. They become no arguments. */
export function deriver(description: Description, supplied: ReadonlySet<string>): Derive {
  const { root } = description;
  const request = new Schemas(description, "request");
  const response = new Schemas(description, "response");
  const verbatim = new Schemas(description, "verbatim");
  return (operation, name) => {
    const { method, fields } = operation;
    const exported = isObject(fields[TOOL_EXTENSION]) ? fields[TOOL_EXTENSION] : undefined;
    checkAddress(operation, root);
    const [inputSide, outputSide] = exported ? [verbatim, verbatim] : [request, response];
    const inputs = inputsOf(root, operation, inputSide, supplied);
    const { schema: outputSchema, ...outputs } = outputsOf(root, operation, outputSide);
    const words = exported
      ? { title: fields.summary, description: fields.description, ...exported }
      : wordsFor(operation);
    const inputSchema = inputSide.finish(inputSchemaOf(inputs));
    const defined: ToolDefinition = { name, ...omit({ ...words, inputSchema, outputSchema }, "name") };
    // Some descriptions tell apart operations on one path by a fragment, which is never sent.
    const path = operation.path.replace(/#.*/s, "");
    const tool = exported ? withOperation(defined, { method, path }) : defined;
    return { tool, method, path, ...inputs, ...outputs, errors: listedErrors(tool), statusErrors: {} };
  };
}

function checkAddress({ path, fields }: Operation, root: JsonObject): void {
  if (!path.startsWith("/")) throw new Unsupported("its path does not start with /");
  const own = serverUrl(fields.servers);
  if (own !== undefined && own !== serverUrl(root.servers) && serverUrl(root.servers) !== undefined) {
    throw new Unsupported(`it runs on a server of its own, ${own}, and credentials go to one address only`);
  }
}

function wordsFor({ method, path, fields }: Operation): JsonObject {
  const summary = textOf(fields.summary)?.trim();
  const details = textOf(fields.description)?.trim();
  const parts = [
    flagOf(fields.deprecated) === true && "Deprecated.",
    summary && !details?.startsWith(summary) && summary,
    details,
  ];
  const reads = ["GET", "HEAD", "OPTIONS"].includes(method);
  return {
    title: summary,
    description: parts.filter(Boolean).join("\n\n") || `${method} ${path}`,
    annotations: {
      readOnlyHint: reads,
      destructiveHint: !reads,
      idempotentHint: reads || method === "PUT" || method === "DELETE",
    },
    _meta: { [OPERATION_KEY]: `${method} ${path}` },
  };
}
