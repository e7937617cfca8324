import { constants, PerformanceObserver, type NodeGCPerformanceDetail, type PerformanceEntry } from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";

type Collection = PerformanceEntry & { readonly detail: NodeGCPerformanceDetail };

/** How far the heap may grow past what is live, in percent. */
const GROWTH = { usual: 20, strained: 400 };
/** This many full collections within this time mean that large calls are passing. */
const STRAIN = { collections: 5, withinMs: 2000 };

/** Fits V8's collector to a process whose lasting data is small and whose garbage is requests. */
export function tuneHeap(): void {
  // With many requests open at once, V8 takes their objects for long-lived and makes them in the old generation.
  // There they keep each finished request alive until a full collection.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // So little survives that the helper threads spend more on waiting for each other than on copying.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString(`--heap-growing-percent=${GROWTH.usual}`);

  // Small calls need little room. Large ones outlive the young generation, and in a tight heap pay for that many times.
  let recent: number[] = [];
  new PerformanceObserver((list) => {
    for (const { startTime, detail } of list.getEntries() as Collection[]) {
      if (detail.kind !== constants.NODE_PERFORMANCE_GC_MAJOR) continue;
      recent = [...recent.filter((at) => at > startTime - STRAIN.withinMs), startTime];
      const growth = recent.length >= STRAIN.collections ? GROWTH.strained : GROWTH.usual;
      setFlagsFromString(`--heap-growing-percent=${growth}`);
    }
  }).observe({ entryTypes: ["gc"] });
}
