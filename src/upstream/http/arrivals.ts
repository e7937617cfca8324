// Long answers that arrive all at once could take more memory than there is. They take turns, so that none is lost.

/** The bytes of all long answers that are partly here. Past it, only the one that began first is read on. */
export const MAX_ARRIVING_BYTES = 128 * 1024 * 1024;
/** An answer up to this length never waits. */
export const SHORT_ANSWER_BYTES = 64 * 1024;

/** The one that is read on loses its turn if it sends nothing for this long, so that a slow server holds up no other. */
const TURN_MS = 3000;

interface Flow {
  pause(): void;
  resume(): void;
}

/** In the order in which they began. */
const sizes = new Map<Flow, number>();
const waiting = new Set<Flow>();
let total = 0;
let watch: NodeJS.Timeout | undefined;

function mayGoOn(flow: Flow): boolean {
  return total <= MAX_ARRIVING_BYTES || sizes.keys().next().value === flow;
}

export function noteArriving(flow: Flow, size: number): void {
  total += size - (sizes.get(flow) ?? 0);
  sizes.set(flow, size);
  if (mayGoOn(flow)) return;
  waiting.add(flow);
  flow.pause();
  watchFirst();
}

function watchFirst(): void {
  const [first] = sizes;
  if (!first || waiting.size === 0) return;
  const [flow, size] = first;
  watch ??= setTimeout(() => {
    watch = undefined;
    if (sizes.get(flow) === size && sizes.delete(flow)) sizes.set(flow, size);
    resumeSome();
    watchFirst();
  }, TURN_MS).unref();
}

/** The answer is whole, or was given up. */
export function noteArrived(flow: Flow): void {
  total -= sizes.get(flow) ?? 0;
  sizes.delete(flow);
  // Not at once: we are inside undici's parser, which all connections share.
  if (waiting.size > 0) setImmediate(resumeSome);
}

function resumeSome(): void {
  for (const flow of Array.from(waiting)) {
    if ((!sizes.has(flow) || mayGoOn(flow)) && waiting.delete(flow)) flow.resume();
  }
}
