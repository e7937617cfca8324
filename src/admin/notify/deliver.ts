// Sends what the outbox holds for one target: at least once, by whichever process claims it first.
import type { Runtime } from "../../gateway/runtime.ts";
import type { Message } from "../../ledger/outbox.ts";
import type { NotifyTarget } from "../../policy/settings.ts";
import { messageOf } from "../../text/problem.ts";
import { noticeOf } from "./notice.ts";
import { post, POST_TIMEOUT_MS } from "./post.ts";
import { slackBody } from "./slack.ts";
import { webhookRequest } from "./webhook.ts";

const LEASE_MS = 2 * POST_TIMEOUT_MS;
/** Slack takes one message a second. */
const AT_ONCE = { webhook: 16, slack: 1 };
/** After each failed try; the last goes on. An approval is soon stale, so the first tries come close together. */
const RETRY_SECONDS = [1, 5, 15, 60, 300, 900, 3600];

interface Failed {
  readonly reason: string;
  readonly retryMs?: number;
}

function backoffMs({ attempts }: Message): number {
  const seconds = RETRY_SECONDS[Math.min(attempts, RETRY_SECONDS.length) - 1] ?? 1;
  return Math.round(seconds * 1000 * (0.8 + 0.4 * Math.random()));
}

async function send(
  runtime: Runtime,
  target: NotifyTarget,
  message: Message,
  signal: AbortSignal,
): Promise<Failed | undefined> {
  const approval = await runtime.ledger.run("getApproval", message.subject);
  // Nobody needs calling to a decision that has been made.
  if (!approval || (target.kind === "slack" && approval.state !== "pending")) return undefined;
  const notice = noticeOf(runtime, approval);
  const letter = target.kind === "slack" ? { body: slackBody(notice) } : webhookRequest(message, notice, target.secret);
  try {
    const { status, retryAfterMs } = await post(target.url, letter, signal);
    if (status >= 200 && status < 300) return undefined;
    return {
      reason: `HTTP ${status}`,
      retryMs: status === 410 ? undefined : Math.max(retryAfterMs, backoffMs(message)),
    };
  } catch (error) {
    return { reason: messageOf(error), retryMs: signal.aborted ? 0 : backoffMs(message) };
  }
}

export async function deliverDue(runtime: Runtime, name: string, signal: AbortSignal): Promise<void> {
  const { ledger, log } = runtime;
  const target = runtime.policy().settings.approvals.notify.find((each) => each.name === name);
  const limit = AT_ONCE[target?.kind ?? "webhook"];

  async function deliver(message: Message): Promise<unknown> {
    const failed = target ? await send(runtime, target, message, signal) : { reason: "the config has no such target" };
    if (!failed) return ledger.run("finishMessage", message.id);
    const again = await ledger.run("failMessage", { message, ...failed });
    const about = { target: name, approval: message.subject, attempts: message.attempts, cause: failed.reason };
    return log.warn(about, again ? "a notification failed, and will be tried again" : "a notification was given up");
  }

  await Promise.all((await ledger.run("claimMessages", { target: name, limit, leaseMs: LEASE_MS })).map(deliver));
}
