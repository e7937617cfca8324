import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../address.ts";
import type { Api } from "../api.ts";
import { count, duration } from "../format.ts";
import { Link } from "../parts/basics.tsx";

type Stats = Api<"Stats">;
type Bucket = Stats["buckets"][number];

const DAY_MS = 86_400_000;
const SHOWN_STEPS = 5;

function labelOf({ start }: Bucket, { bucket_ms }: Stats): string {
  // Days are counted in UTC.
  if (bucket_ms >= DAY_MS) {
    return new Date(start).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
  }
  const weekday = bucket_ms >= DAY_MS / 24 ? "short" : undefined;
  return new Date(start).toLocaleString(undefined, { weekday, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

interface ColumnsProps {
  readonly title: string;
  readonly stats: Stats;
  /** The headline and the legend, of the whole period or of the bucket under the pointer. */
  readonly reading: (tally: Stats["total"]) => readonly [string, ComponentChildren];
  /** A bucket's stacked parts, from the bottom, by class. */
  readonly parts: (bucket: Bucket) => Readonly<Record<string, number>>;
  readonly scale: (top: number) => string;
}

function Columns({ title, stats, reading, parts, scale }: ColumnsProps): JSX.Element {
  const [pointed, setPointed] = useState<Bucket>();
  const [first] = stats.buckets;
  const top = Math.max(...stats.buckets.map((bucket) => Object.values(parts(bucket)).reduce((a, b) => a + b)));
  const [headline, legend] = reading(pointed ?? stats.total);
  return (
    <section class="card chart">
      <h2>
        {title} {pointed && <span>· {labelOf(pointed, stats)}</span>}
      </h2>
      <p class="figure">{headline}</p>
      <p class="legend">{legend}</p>
      <div
        class="columns"
        role="img"
        aria-label={`${title} over time, at most ${scale(top)}`}
        onPointerLeave={() => setPointed(undefined)}
      >
        {top > 0 && <span class="top">{scale(top)}</span>}
        {stats.buckets.map((bucket) => (
          <div onPointerEnter={() => setPointed(bucket)}>
            {Object.entries(parts(bucket)).map(
              ([name, value]) => value > 0 && <i class={name} style={{ height: `${(100 * value) / top}%` }} />,
            )}
          </div>
        ))}
      </div>
      <p class="axis">
        <span>{first && labelOf(first, stats)}</span>
        <span>now</span>
      </p>
    </section>
  );
}

function Key({ of, children }: { of: string; children: string }): JSX.Element {
  return (
    <span>
      <i class={of} />
      {children}
    </span>
  );
}

function Refusals({ stats: { refusals, total }, period }: { stats: Stats; period: string }): JSX.Element {
  const others = refusals.slice(SHOWN_STEPS);
  return (
    <section class="card chart">
      <h2>Refusals by step</h2>
      <p class="figure">{total.refused.toLocaleString()}</p>
      {refusals.length === 0 && <p class="legend">None in this period.</p>}
      <ul class="bars">
        {refusals.slice(0, SHOWN_STEPS).map(({ step, count: amount }) => (
          <li key={step}>
            <Link to={withQuery("/activity", { period, step, outcome: "refused" })}>
              <span>{step}</span>
              <span>
                <i class="bad" style={{ width: `${(100 * amount) / (refusals[0]?.count ?? 1)}%` }} />
              </span>
              <span>{amount.toLocaleString()}</span>
            </Link>
          </li>
        ))}
      </ul>
      {others.length > 0 && (
        <p class="axis">
          Also {others.map(({ step, count: amount }) => `${step} ${amount.toLocaleString()}`).join(", ")}
        </p>
      )}
    </section>
  );
}

export function Charts({ stats, period }: { stats: Stats; period: string }): JSX.Element {
  return (
    <div class="charts" role="group" aria-label="Charts" tabIndex={0}>
      <Columns
        title="Calls"
        stats={stats}
        parts={({ passed, held, refused }) => ({ good: passed, caution: held, bad: refused })}
        scale={(top) => count(top, "call")}
        reading={({ passed, held, refused }) => [
          (passed + held + refused).toLocaleString(),
          <>
            <Key of="good">{`${passed.toLocaleString()} allowed`}</Key>
            <Key of="caution">{`${held.toLocaleString()} held`}</Key>
            <Key of="bad">{`${refused.toLocaleString()} refused`}</Key>
          </>,
        ]}
      />
      <Refusals stats={stats} period={period} />
      <Columns
        title="Latency"
        stats={stats}
        parts={({ p50_ms, p95_ms }) => ({ median: p50_ms ?? 0, tail: (p95_ms ?? 0) - (p50_ms ?? 0) })}
        scale={duration}
        reading={({ p50_ms, p95_ms }) => [
          duration(p50_ms),
          <>
            <Key of="median">median</Key>
            <Key of="tail">{p95_ms === null ? "95th percentile" : `95% within ${duration(p95_ms)}`}</Key>
          </>,
        ]}
      />
    </div>
  );
}
