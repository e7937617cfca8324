// Most tools have most keys empty, and thousands of empty lists and maps add up to megabytes.

export const NONE: readonly never[] = [];
export const NO_ENTRIES: ReadonlyMap<string, never> = new Map<string, never>();
