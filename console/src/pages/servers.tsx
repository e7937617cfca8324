import type { JSX } from "preact";
import { groupBy } from "../../../src/text/group.ts";
import { post, type Api } from "../api.ts";
import { count, words } from "../format.ts";
import { LIVE_MS, useAction, useData } from "../hooks.ts";
import { Badge, Empty, Failure, Heading, Lines, Notice, State, Waiting } from "../parts/basics.tsx";
import { Changes } from "../parts/changes.tsx";
import { Text } from "../parts/text.tsx";

type Server = Api<"Server">;

const APPROVALS = { always: "Always needs approval", sometimes: "Sometimes needs approval", never: "No approval" };

function Hunk({ lines }: { lines: readonly string[] }): JSX.Element {
  return (
    <pre class="lines patch">
      {lines.map((line) => {
        const Tag = line.startsWith("-") ? "del" : line.startsWith("+") ? "ins" : "div";
        return (
          <Tag>
            <Text value={`${line.charAt(0)} ${line.slice(1)}`} />
          </Tag>
        );
      })}
    </pre>
  );
}

function Drift({ server: { changes, patches, tools } }: { server: Server }): JSX.Element {
  const stopped = new Set(tools.filter((tool) => tool.stopped).map(({ name }) => name));
  const byTool = groupBy(changes, ({ tool }) => tool);
  const stoppedFirst = [...byTool].sort(([a], [b]) => Number(stopped.has(b)) - Number(stopped.has(a)));
  const hunks = new Map(patches.map((patch) => [patch.tool, patch.hunks]));
  return (
    <div class="drift">
      <p class="quiet">
        The live server differs from the lock: <del>− locked</del> <ins>+ live</ins>. Agents still see only the locked
        text. To accept the changes, run <code>pinlatch lock</code>.
      </p>
      {stoppedFirst.map(([name, own]) => (
        <section key={name}>
          <h3>
            <Text value={name || "The server itself"} /> {stopped.has(name) && <Badge tone="bad">Stopped</Badge>}
          </h3>
          <Changes changes={own} />
          {hunks.get(name)?.map((lines) => (
            <Hunk lines={lines} />
          ))}
        </section>
      ))}
    </div>
  );
}

function Tools({ tools }: { tools: Server["tools"] }): JSX.Element {
  return (
    <details>
      <summary>{count(tools.length, "locked tool")}</summary>
      <ul class="tools">
        {tools.map(({ name, description, effect, approval, replay, stopped }) => (
          <li key={name}>
            <p>
              <strong>
                <Text value={name} />
              </strong>
              {stopped && <Badge tone="bad">Stopped</Badge>}
              <small>
                {[words(effect), APPROVALS[approval], ...(effect === "write" ? [`Replay: ${replay}`] : [])].join(" · ")}
              </small>
            </p>
            {description && (
              <p class="quiet">
                <Text value={description} />
              </p>
            )}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Deployment({ server }: { server: Server }): JSX.Element {
  const { deployment, transport, version, protocol, problem, fix, stderr, tools } = server;
  const { busy, error, run } = useAction();
  const path = `/servers/${encodeURIComponent(server.server)}/${encodeURIComponent(deployment)}`;
  const stopped = tools.filter((tool) => tool.stopped).length;
  return (
    <section class="card panel">
      <div class="heading">
        <div>
          <h2>
            {server.server} {deployment !== "default" && <span class="quiet">{deployment}</span>}
            <State of={server.state} />
            {stopped > 0 && <Badge tone="bad">{count(stopped, "tool")} stopped</Badge>}
            {server.sandbox && <Badge>Sandbox</Badge>}
          </h2>
          <p>
            <Text
              value={[transport, version && `version ${version}`, protocol && `protocol ${protocol}`]
                .filter(Boolean)
                .join(" · ")}
            />
          </p>
        </div>
        <button disabled={busy} onClick={() => run(() => post(`${path}/check`))}>
          {busy ? "Checking…" : "Check now"}
        </button>
      </div>
      <Failure message={error} />
      {problem && (
        <Notice tone="bad">
          <Text value={problem} />
          {fix && (
            <p>
              Fix: <Text value={fix} />
            </p>
          )}
        </Notice>
      )}
      {stderr && <Lines value={stderr} />}
      {server.changes.length > 0 && <Drift server={server} />}
      <Tools tools={tools} />
    </section>
  );
}

export function Servers(): JSX.Element {
  const loaded = useData<Api<"Servers">>("/servers", 4 * LIVE_MS);
  const servers = loaded.data?.servers;
  return (
    <div class="page stack">
      <Heading title="Servers" lead="Their health as this process sees it, and their contracts against the lock." />
      {!servers && <Waiting on={loaded} />}
      {servers?.length === 0 && (
        <Empty icon="servers" title="No servers">
          Add one to pinlatch.yaml, then run <code>pinlatch lock</code>.
        </Empty>
      )}
      {servers?.map((server) => (
        <Deployment key={`${server.server} ${server.deployment}`} server={server} />
      ))}
    </div>
  );
}
