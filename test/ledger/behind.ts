import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { runSql } from "../support/postgres.ts";

/** SQL behind the product's back. */
export async function behind({ folder, url }: { folder: string; url?: string }, text: string): Promise<unknown[]> {
  if (url) return runSql(url, text);
  const database = new Database(join(folder, "ledger.db"));
  try {
    return text.startsWith("SELECT") ? database.prepare(text).all() : (database.exec(text), []);
  } finally {
    database.close();
  }
}

/** The network between a gateway and the test's own cluster. */
export async function startWire(databaseUrl: string) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const sockets: Socket[] = [];
  const faults = {
    /** Nothing gets through, and nothing says so. */
    silent: false,
    /** After this statement, the connection breaks at the commit, which reaches the database a moment later. */
    breakCommitOf: undefined as string | undefined,
  };

  const server = createServer((gateway) => {
    const database = connect(port, "127.0.0.1");
    let marked = false;
    for (const socket of [gateway, database]) sockets.push(socket.setNoDelay().on("error", () => {}));
    database.on("data", (bytes) => gateway.write(bytes));
    gateway.on("end", () => database.end());
    gateway.on("data", (bytes) => {
      if (faults.silent) return;
      if (faults.breakCommitOf && bytes.includes(faults.breakCommitOf)) {
        marked = true;
        faults.breakCommitOf = undefined;
      }
      if (!marked || !bytes.includes("COMMIT\0")) return void database.write(bytes);
      gateway.destroy();
      setTimeout(() => database.end(bytes), 500);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  url.port = String((server.address() as AddressInfo).port);
  return { url: url.href, faults };
}
