import { parseJson } from "../json/json-text.ts";
import type { Ledger } from "../ledger/ledger.ts";
import type { Policy, Toolbox, ToolboxSnapshot } from "../policy/policy.ts";

interface Published {
  promoted: number | null;
  /** Version N is at index N - 1. Kept as text until it is used. */
  readonly snapshots: string[];
}

/** This process's copy of the toolbox versions in the ledger, so that no call has to ask for them. */
export class Versions {
  readonly #ledger: Ledger;
  readonly #published = new Map<string, Published>();
  readonly #thawed = new WeakMap<Policy, Map<string, Toolbox | undefined>>();

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Tells whether consumers now get another version of any toolbox. */
  async refresh(): Promise<boolean> {
    const heads = await this.#ledger.run("listHeads", undefined);
    for (const { toolbox, latest } of heads) {
      const { snapshots } = this.#known(toolbox);
      if (latest <= snapshots.length) continue;
      const added = await this.#ledger.run("listVersions", { toolbox, after: snapshots.length });
      for (const { version, snapshot } of added) snapshots[version - 1] = snapshot;
    }
    // Last, so that a ledger that fails midway leaves no promotion made and untold.
    const moved = heads.filter(({ toolbox, promoted }) => this.#known(toolbox).promoted !== promoted);
    for (const { toolbox, promoted } of moved) this.#known(toolbox).promoted = promoted;
    return moved.length > 0;
  }

  /** Without `version`, the one that consumers get. Version 0 is the toolbox as the lock has it. */
  toolbox(policy: Policy, name: string, version?: number): Toolbox | undefined {
    const published = this.#published.get(name);
    const wanted = version ?? published?.promoted;
    if (!wanted) return policy.toolboxes.get(name);
    const snapshot = published?.snapshots[wanted - 1];
    if (snapshot === undefined) return undefined;
    const thawed = this.#thawed.get(policy) ?? new Map<string, Toolbox | undefined>();
    const key = `${wanted} ${name}`;
    if (!thawed.has(key)) {
      thawed.set(key, policy.thaw(name, wanted, parseJson(snapshot) as unknown as ToolboxSnapshot));
      this.#thawed.set(policy, thawed);
    }
    return thawed.get(key);
  }

  #known(toolbox: string): Published {
    const known = this.#published.get(toolbox) ?? { promoted: null, snapshots: [] };
    this.#published.set(toolbox, known);
    return known;
  }
}
