// Random histories against a small model of the table in docs/guarantees.md.
import fc from "fast-check";
import { expect, test } from "vitest";
import { Cancellation } from "../../src/mcp/cancellation.ts";
import { useEngines } from "../support/engines.ts";
import { startRig, toolOf } from "../support/rig.ts";

const engines = useEngines();

type Fate = "succeeds" | "caller leaves" | "fails" | "is refused unread" | "is lost";
type State = "answered" | "unanswered" | "failed" | "no effect" | "unknown" | "done by hand";
interface Known {
  state: State;
  amount: number;
  id?: string;
}

const AFTER: Record<Fate, [State, string]> = {
  succeeds: ["answered", "ok"],
  "caller leaves": ["unanswered", "ok"],
  fails: ["failed", "server_error"],
  "is refused unread": ["no effect", "UPSTREAM_UNAVAILABLE"],
  "is lost": ["unknown", "OUTCOME_UNKNOWN"],
};

/** What the caller is told, or nothing if the call is sent. */
function expected(all: Known[], known: Known | undefined, key: string | undefined, amount: number) {
  if (known && known.amount !== amount) return "KEY_CONFLICT";
  if (known?.state === "unknown") return "OUTCOME_UNKNOWN";
  if (known?.state === "done by hand") return "ALREADY_DONE";
  if (known?.state === "unanswered") return "replay";
  if (known?.state === "answered") return key ? "replay" : "ALREADY_DONE";
  if (known?.state === "failed" && key) return "replay";
  return !key && all.some(({ state }) => state === "unknown") ? "APPROVAL_PENDING" : undefined;
}

const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      key: fc.constantFrom(undefined, undefined, "a", "b"),
      amount: fc.constantFrom(1, 1, 2),
      fate: fc.constantFrom(...(Object.keys(AFTER) as Fate[])),
      node: fc.constantFrom(0, 1),
    }),
  },
  { weight: 1, arbitrary: fc.record({ settle: fc.constantFrom("done", "not-done") }) },
);

test.for(engines.names)("on %s, random histories agree with the model", async (engine) => {
  const histories = fc.sample(fc.array(step, { minLength: 14, maxLength: 14 }), { seed: 4, numRuns: 50 });
  let turn = { fate: "succeeds" as Fate, cancellation: new Cancellation() };
  // Each history has a tool of its own, so that one ledger serves them all.
  const rig = await startRig({
    tools: histories.map((_, n) => toolOf(`pay${n}`, { amount: { type: "integer" } })),
    methods: {
      "tools/call": (call) => {
        if (turn.fate === "caller leaves") turn.cancellation.cancel();
        if (turn.fate === "is refused unread") return call.status(401);
        return turn.fate === "is lost" ? call.status(500) : { content: [], isError: turn.fate === "fails" };
      },
    },
    server: { require_approval: "never" },
    config: { approvals: { max_pending: 1000 } },
    ledgerUrl: await engines.url(engine),
  });
  const nodes = [rig, await rig.startNode()];
  const seen = new Set<string>();

  for (const [n, history] of histories.entries()) {
    const model = new Map<string, Known>();
    for (const each of history) {
      if ("settle" in each) {
        const unknown = [...model.values()].find(({ state }) => state === "unknown");
        if (!unknown) continue;
        expect((await rig.settle(unknown.id!, each.settle)).kind).toBe("done");
        unknown.state = each.settle === "done" ? "done by hand" : "no effect";
        continue;
      }
      const { key, amount, fate } = each;
      const identity = key ?? `keyless ${amount}`;
      const known = model.get(identity);
      const told = expected([...model.values()], known, key, amount);
      const before = rig.server.calls.length;
      turn = { fate, cancellation: new Cancellation() };
      const { code, operation_id } = await nodes[each.node]!.call(
        `pay${n}`,
        { amount },
        { key, cancellation: turn.cancellation },
      );

      expect([code, rig.server.calls.length - before], JSON.stringify(history)).toEqual(
        told ? [told, 0] : [AFTER[fate][1], 1],
      );
      if (!told) model.set(identity, { state: AFTER[fate][0], amount, id: operation_id });
      else if (told === "replay" && known?.state === "unanswered") known.state = "answered";
      if (known) seen.add(`${known.state} ${Boolean(key)}`);
    }
  }
  expect(seen.size).toBeGreaterThanOrEqual(10);
});

// The second model knows nothing of the table. It counts at the server, and it counts what people allowed.
const FATES = ["succeeds", "fails", "is refused unread", "is lost before its effect", "is lost after it"] as const;
const move = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...FATES, "succeeds", "is refused unread") },
  { weight: 5, arbitrary: fc.constantFrom("approve", "approve", "approve", "withdraw", "withdraw", "settle") },
);

test.for(engines.names)(
  "on %s, a write that has had its effect runs again only by a person's leave",
  async (engine) => {
    const histories = fc.sample(fc.tuple(fc.array(move, { minLength: 24, maxLength: 24 }), fc.nat(23)), {
      seed: 7,
      numRuns: 30,
    });
    let fate: (typeof FATES)[number];
    let tally = { effects: 0, reruns: 0 };
    const reached = new Set<string>();
    const rig = await startRig({
      tools: histories.map((_, n) => toolOf(`pay${n}`, {})),
      methods: {
        "tools/call": (call) => {
          if (tally.effects > 0) reached.add(fate);
          if (fate === "is refused unread") return call.status(401);
          if (tally.effects > 0) tally.reruns += 1;
          if (fate === "succeeds" || fate === "is lost after it") tally.effects += 1;
          return fate.startsWith("is lost") ? call.status(500) : { content: [], isError: fate === "fails" };
        },
      },
      server: { require_approval: "never" },
      config: { approvals: { max_pending: 1000 } },
      ledgerUrl: await engines.url(engine),
    });
    const nodes = [rig, await rig.startNode()];

    for (const [n, [history, denialAt]] of histories.entries()) {
      tally = { effects: 0, reruns: 0 };
      const granted = new Set<string>();
      let asked = "";
      let lost: { id: string; as: "done" | "not-done" } | undefined;
      for (const [at, each] of history.entries()) {
        // A denial ends all repeats, so a history has one at most.
        if (at === denialAt && (await rig.deny(asked)).kind === "done") reached.add("denied");
        if (each === "approve") {
          if ((await rig.approve(asked)).kind === "done") granted.add(asked);
        } else if (each === "withdraw") {
          if ((await rig.withdraw(asked)).kind === "done" && granted.delete(asked)) reached.add("withdrawn");
        } else if (each === "settle") {
          if (lost) await rig.settle(lost.id, lost.as);
        } else {
          fate = each;
          const before = tally.effects;
          const { code, approval_id, operation_id } = await nodes[at % 2]!.call(`pay${n}`);
          asked = approval_id ?? asked;
          if (code === "OUTCOME_UNKNOWN" && operation_id !== lost?.id)
            lost = { id: operation_id, as: tally.effects > before ? "done" : "not-done" };
        }
        const story = history.slice(0, at + 1).join(", ");
        expect(tally.effects, `effects after: ${story}`).toBeLessThanOrEqual(1 + granted.size);
        expect(tally.reruns, `runs after: ${story}`).toBeLessThanOrEqual(granted.size);
      }
    }
    expect(reached).toEqual(new Set([...FATES, "denied", "withdrawn"]));
  },
);
