// A stand-in for the Responses API, on loopback.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { listenForTest } from "../support/listen.ts";

export const says = (words: string) => ({
  type: "message",
  id: "msg_1",
  role: "assistant",
  status: "completed",
  content: [{ type: "output_text", text: words, annotations: [] }],
});

const functionCall = (name: string, args: string) => ({
  type: "function_call",
  id: "fc_1",
  call_id: "call_1",
  status: "completed",
  name,
  arguments: args,
});

export const approvalRequest = (id: string, name: string, args: object, server_label = "shop") => ({
  type: "mcp_approval_request",
  id,
  server_label,
  name,
  arguments: JSON.stringify(args),
});

export const itemsOf = (request: any, type: string): any[] =>
  [request.input].flat().filter((item) => item.type === type);

/** A model that makes one call, and then repeats its result. */
export const calling = (name: string, args: string) => (request: any) => {
  const [result] = itemsOf(request, "function_call_output");
  return [result ? says(result.output.text ?? result.output) : functionCall(name, args)];
};

/** `respond` gives the output items for a request. */
export async function startModel(respond: (request: any) => object[] | Promise<object[]>) {
  const requests: any[] = [];
  async function serve(request: IncomingMessage, response: ServerResponse) {
    const body = JSON.parse(await text(request));
    const id = `resp_${requests.push(body)}`;
    const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const reply = { id, object: "response", created_at: 1, model: body.model, status: "completed", usage };
    const output = await respond(body);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ ...reply, output }));
  }
  const server = createServer((request, response) => void serve(request, response));
  return { baseURL: `${await listenForTest(server)}/v1`, requests };
}
