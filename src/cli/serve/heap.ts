import { constants, PerformanceObserver, type NodeGCPerformanceDetail, type PerformanceEntry } from "node:perf_hooks";
import { setFlagsFromString } from "node:v8";

type Collection = PerformanceEntry & { readonly detail: NodeGCPerformanceDetail };

/** Small calls need little room: the heap may grow by a fifth of what is live. */
const USUAL = "--heap-growing-percent=20 --parallel-scavenge";
/**
 * Large calls outlive the young generation, and in a tight heap pay for that many times. Their few long texts are poor
 * work to share, so the helper threads would mostly wait for each other.
 */
const STRAINED = "--heap-growing-percent=400 --no-parallel-scavenge";
/** This many full collections within this time mean that large calls are passing. */
const STRAIN = { collections: 6, withinMs: 4000 };

/** Fits V8's collector to a process whose lasting data is small and whose garbage is requests. */
export function tuneHeap(): void {
  // With many requests open at once, V8 takes their objects for long-lived and makes them in the old generation.
  // There they keep each finished request alive until a full collection.
  setFlagsFromString("--no-allocation-site-pretenuring");
  setFlagsFromString(USUAL);

  let recent: number[] = [];
  new PerformanceObserver((list) => {
    for (const { startTime, detail } of list.getEntries() as Collection[]) {
      if (detail.kind !== constants.NODE_PERFORMANCE_GC_MAJOR) continue;
      recent = [...recent.filter((at) => at > startTime - STRAIN.withinMs), startTime];
      setFlagsFromString(recent.length >= STRAIN.collections ? STRAINED : USUAL);
    }
  }).observe({ entryTypes: ["gc"] });
}
