import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { withQuery, type Address } from "../address.ts";
import type { Api } from "../api.ts";
import { LIVE_MS, useData, usePaged } from "../hooks.ts";
import { Empty, Heading, Link, More, Notice, Waiting } from "../parts/basics.tsx";
import { Filters, type Filter } from "./activity-filters.tsx";
import { Charts } from "./charts.tsx";
import { RecordPage, RecordRows } from "./record.tsx";

const PERIODS = { hour: "1 h", day: "24 h", week: "7 d", month: "30 d" };
const TYPING_MS = 250;

function useSettled(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), TYPING_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

/** A date's first moment and the next one's, in the reader's time zone. */
function boundsOf(day: string): Filter {
  const start = new Date(`${day}T00:00`);
  if (Number.isNaN(start.getTime())) return {};
  const end = new Date(start);
  end.setDate(start.getDate() + 1);
  return { since: start.toISOString(), until: end.toISOString() };
}

function Overview({ filter }: { filter: Filter }): JSX.Element {
  const { period = "day", kind = "call", text = "", day = "", ...rest } = filter;
  const stats = useData<Api<"Stats">>(`/activity/stats?period=${encodeURIComponent(period)}`, 2 * LIVE_MS);
  const search = { ...rest, ...boundsOf(day), kind: kind === "all" ? "" : kind, text: useSettled(text.trim()) };
  const records = usePaged<Api<"ActivityRecord">>("/activity", "records", search);
  const filtered = Object.keys(filter).some((name) => name !== "period");
  return (
    <div class="page">
      <Heading title="Activity" lead="What the gate decided, and what came of it.">
        <div class="switch" role="group" aria-label="The charts’ period">
          {Object.entries(PERIODS).map(([name, label]) => (
            <Link to={withQuery("/activity", { ...filter, period: name })} current={name === period}>
              {label}
            </Link>
          ))}
        </div>
      </Heading>
      {stats.data?.complete === false && (
        <Notice tone="caution">The charts are still catching up with the audit.</Notice>
      )}
      {stats.data ? (
        <Charts stats={stats.data} period={period} />
      ) : (
        <div class="charts">
          <Waiting on={stats} />
        </div>
      )}
      <section>
        <h2 class="offscreen">Records</h2>
        <Filters filter={filter} search={search} onRefresh={records.refresh} />
        {records.data?.length === 0 && !records.more && (
          <Empty icon={filtered ? "search" : "activity"} title={filtered ? "Nothing matches" : "No calls yet"}>
            {filtered
              ? "No record fits this search and these filters."
              : "Each call leaves a record here, whether it is allowed or refused."}
          </Empty>
        )}
        {records.data && records.data.length > 0 && <RecordRows records={records.data} query={location.search} />}
        <More of={records} />
      </section>
    </div>
  );
}

export function Activity({ parts: [, id], query }: Address): JSX.Element {
  return id ? <RecordPage key={id} id={id} /> : <Overview filter={Object.fromEntries(query)} />;
}
