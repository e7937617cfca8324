import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { go } from "../address.ts";
import { post, type Api } from "../api.ts";
import { useAction, useKeys } from "../hooks.ts";
import { Failure, Link, toneOf } from "../parts/basics.tsx";
import { GuardedButton } from "../parts/guarded-button.tsx";
import { Text, Who } from "../parts/text.tsx";

type Approval = Api<"ApprovalDetail">;

const CONSEQUENCES: Readonly<Record<Approval["state"], string>> = {
  pending: "",
  approved: "It runs once, when the agent next makes this exact call.",
  spent: "The call was sent, and the approval is used up.",
  denied: "The call will not run.",
  withdrawn: "The call will not run.",
  expired: "It ran out of time, and the call was not sent.",
};

function People({ principals }: { principals: readonly string[] }): JSX.Element {
  return <>{principals.map((principal, index) => [index > 0 && ", ", <Who principal={principal} />])}</>;
}

function Verdict({ approval }: { approval: Approval }): JSX.Element | null {
  const { state, needed, approved_by, decided_by, reason } = approval;
  if (state === "pending" && needed === 1) return null;
  const agreed = ["pending", "approved", "spent"].includes(state);
  const people = agreed ? approved_by : state === "expired" || decided_by === null ? [] : [decided_by];
  const votes = `${approved_by.length} of ${needed} approvals`;
  const titles = {
    pending: votes,
    approved: "Approved",
    spent: "Approved",
    denied: "Denied",
    withdrawn: "Withdrawn",
    expired: "Expired",
  };
  return (
    <p class={`verdict ${toneOf(state)}`}>
      <strong>
        {titles[state]}
        {people.length > 0 && [state === "pending" ? ", from " : " by ", <People principals={people} />]}.
      </strong>{" "}
      {CONSEQUENCES[state]}{" "}
      {reason && (
        <q>
          <Text value={reason} />
        </q>
      )}
    </p>
  );
}

function DenyForm({ onDeny, onCancel }: { onDeny: (reason?: string) => void; onCancel: () => void }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);

  function submit(event: Event): void {
    event.preventDefault();
    onDeny(input.current?.value.trim() || undefined);
  }

  function keyDown(event: KeyboardEvent): void {
    if (event.key === "Escape") onCancel();
    if (event.repeat && event.key === "Enter") event.preventDefault();
  }

  return (
    <form onSubmit={submit} onKeyDown={keyDown}>
      <label>
        Tell the agent why (optional)
        <input ref={input} maxLength={2000} autoComplete="off" />
      </label>
      <div class="buttons">
        <button type="button" onClick={onCancel}>
          Cancel
        </button>
        <button class="danger">Deny this call</button>
      </div>
    </form>
  );
}

export function Decide({ approval, next, stale }: { approval: Approval; next?: string; stale: boolean }): JSX.Element {
  const { id, state, objections, warnings, approved_by, why } = approval;
  const [denying, setDenying] = useState(false);
  const { busy, error, run } = useAction();
  const approveButton = useRef<HTMLButtonElement>(null);
  const pending = state === "pending";
  const [mayApprove, mayDeny] = [pending && !objections.approve, pending && !objections.deny];
  const mayWithdraw = !objections.withdraw && (state === "approved" || (pending && !mayDeny));
  const guard = { subject: JSON.stringify([id, state, warnings, approved_by, denying]), disabled: busy || stale };
  const act = (action: string, reason?: string): void => run(() => post(`/approvals/${id}/${action}`, { reason }));
  useKeys({
    // Approving takes a second key, Enter, so that a stray letter cannot do it.
    a: () => approveButton.current?.focus(),
    d: mayDeny ? () => setDenying(true) : undefined,
    n: next ? () => go(`/approvals/${next}`) : undefined,
  });

  return (
    <footer class="decide">
      <div role="status">
        <Verdict approval={approval} />
      </div>
      <Failure message={error} />
      {pending && objections.approve && <p class="quiet">{objections.approve}</p>}
      {denying && mayDeny ? (
        <DenyForm onDeny={(reason) => act("deny", reason)} onCancel={() => setDenying(false)} />
      ) : (
        <div class="buttons">
          {mayDeny && (
            <button onClick={() => setDenying(true)}>
              Deny… <kbd aria-hidden="true">D</kbd>
            </button>
          )}
          {mayWithdraw && (
            <GuardedButton key="withdraw" {...guard} onPress={() => act("withdraw")}>
              Withdraw
            </GuardedButton>
          )}
          {mayApprove && (
            <GuardedButton
              key="approve"
              {...guard}
              class="primary"
              buttonRef={approveButton}
              onPress={() => act("approve")}
            >
              {why === "repeat" ? "Approve a second run" : "Approve"} <kbd aria-hidden="true">A ↵</kbd>
            </GuardedButton>
          )}
          {!mayApprove && next && (
            <Link to={`/approvals/${next}`} class="button">
              Next waiting call <kbd aria-hidden="true">N</kbd>
            </Link>
          )}
        </div>
      )}
    </footer>
  );
}
