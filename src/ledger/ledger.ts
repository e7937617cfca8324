import { InputError, UnreachableError } from "../text/problem.ts";
import type { Engine, Failure } from "./engine/engine.ts";
import type { InputOf, OutputOf, ProcedureName } from "./procedures.ts";

export interface Ledger {
  /** Runs one procedure in a transaction. Rejects with a {@link LedgerError}, and works again once the database does. */
  run<Name extends ProcedureName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>>;
  /** Waits for what is under way. */
  close(): Promise<void>;
}

export class LedgerError extends UnreachableError {
  /** The connection broke during the commit, so the work may be in the ledger all the same. */
  readonly maybeCommitted: boolean;

  constructor(reason: string, maybeCommitted = false) {
    super(`The ledger cannot be used: ${reason}`);
    this.maybeCommitted = maybeCommitted;
  }
}

function toError({ reason, phase, newerFormat }: Failure): Error {
  if (!newerFormat) return new LedgerError(reason, phase === "commit");
  return new InputError({
    code: "ledger_too_new",
    cause: reason,
    fix: "upgrade pinlatch. The ledger was not changed.",
  });
}

/** PostgreSQL at `url`, or else SQLite in `folder`. It connects, and migrates, on first use. */
export function openLedger({ folder, url }: { readonly folder: string; readonly url?: string }): Ledger {
  let engine: Engine | undefined;
  let loading: Promise<Engine> | undefined;
  let closed = false;

  async function load(): Promise<Engine> {
    if (url === undefined) return (await import("./engine/sqlite-thread.ts")).startSqlite(folder);
    return (await import("./engine/postgres-pool.ts")).startPostgres(url);
  }

  return {
    async run<Name extends ProcedureName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
      if (closed) throw new LedgerError("it is closed");
      engine ??= await (loading ??= load());
      const result = await engine.run({ name, input });
      if ("reason" in result) throw toError(result);
      return result.output as OutputOf<Name>;
    },
    async close() {
      closed = true;
      await (await loading)?.close();
    },
  };
}
