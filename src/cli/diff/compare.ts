import { ofServer, type Change } from "../../contract/diff/change.ts";
import { diffContracts, diffLocks, diffMenus, menuOf } from "../../contract/diff/diff.ts";
import type { Lock, ServerContract } from "../../contract/lock.ts";
import { pin } from "../../contract/pin.ts";
import type { Menu } from "../../contract/tool.ts";
import { judge } from "../../contract/usable.ts";
import type { Upgrade } from "../../release/upgrade.ts";
import { InputError } from "../../text/problem.ts";
import type { Selector, Side } from "./sides.ts";

interface Comparison {
  readonly changes: readonly Change[];
  /** The comparison as an upgrade of the project with this lock, if it concerns one of its servers. */
  readonly upgradeOf: (project: Lock) => Upgrade | undefined;
}

interface Entry {
  readonly server: string;
  readonly deployment: string;
  readonly contract: ServerContract;
}

export function compareSides(old: Side, now: Side): Comparison {
  if (old.kind === "lock" && now.kind === "lock" && !old.only && !now.only) {
    const changes = diffLocks(old.lock, now.lock);
    const shares = (project: Lock): boolean =>
      [...old.lock.keys(), ...now.lock.keys()].some((server) => project.has(server));
    return {
      changes,
      upgradeOf: (project) => (shares(project) ? { before: old.lock, after: now.lock, changes } : undefined),
    };
  }
  const [from, to] = [choose(old, now), choose(now, old)];
  const [before, after] = [menuFor(old, from), menuFor(now, to)];
  const found = from && to ? diffContracts(from.contract, to.contract) : diffMenus(before, after);
  const label = (at: Entry | undefined): Change[] =>
    found.map((one) => (at ? ofServer(one, at.server, at.deployment) : one));
  const named = from ?? to;
  function upgradeOf(project: Lock): Upgrade | undefined {
    const [at] = named ? entriesOf(project, named) : mostAlike(entriesOf(project), before);
    return at && { before: replaced(project, at, before), after: replaced(project, at, after), changes: label(at) };
  }
  return { changes: label(named), upgradeOf };
}

function menuFor(side: Side, entry: Entry | undefined): Menu {
  return side.kind === "menu" ? side.menu : entry ? menuOf(entry.contract) : { tools: [] };
}

/** The one server of a lock that stands against the other side. */
function choose(side: Side, other: Side): Entry | undefined {
  if (side.kind === "menu") return undefined;
  const all = entriesOf(side.lock);
  let fitting = entriesOf(side.lock, side.only ?? (other.kind === "lock" ? other.only : undefined));
  if (fitting.length > 1 && other.kind === "menu") fitting = mostAlike(fitting, other.menu);
  if (fitting.length === 1) return fitting[0];
  throw new InputError({
    code: "which_server",
    cause: "it is not clear which server of the lock is to be compared.",
    fix: `add one of these to the lock's name: ${all.map(({ server, deployment }) => `#${server}@${deployment}`).join(", ")}.`,
  });
}

function entriesOf(lock: Lock, only?: Selector): Entry[] {
  return [...lock]
    .flatMap(([server, deployments]) =>
      [...deployments].map(([deployment, contract]) => ({ server, deployment, contract })),
    )
    .filter(
      ({ server, deployment }) => !only || (server === only.server && deployment === (only.deployment ?? deployment)),
    );
}

/** The servers that share most tool names with a menu, and at least half of their own. */
function mostAlike(entries: readonly Entry[], { tools }: Menu): Entry[] {
  const shared = ({ contract }: Entry): number => tools.filter(({ name }) => contract.tools.has(name)).length;
  const most = Math.max(1, ...entries.map(shared));
  return entries.filter((entry) => shared(entry) === most && 2 * most >= entry.contract.tools.size);
}

function replaced(lock: Lock, { server, deployment, contract }: Entry, { tools }: Menu): Lock {
  const next = judge({ ...contract, tools: new Map(tools.map((tool) => [tool.name, pin(tool)])) });
  return new Map(lock).set(server, new Map(lock.get(server)).set(deployment, next));
}
