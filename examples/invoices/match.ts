// The three-way match: what was billed, against what was ordered and what arrived.
import type { Line } from "./erp.ts";

/** A price may be off by this share of the line, and by this sum, whichever is less. Quantity and tax must agree. */
const PRICE_TOLERANCE = { percent: 2, cents: 5000 };
const TAX_PERCENT: Readonly<Record<string, number>> = { V0: 0, V7: 7, V19: 19 };

interface Difference {
  readonly line: number;
  readonly type: "price" | "quantity" | "tax_code";
  /** Positive where too much was billed. */
  readonly cents: number;
  readonly tolerated: boolean;
}

function tax(cents: number, code: string): number {
  const percent = TAX_PERCENT[code];
  if (percent === undefined) throw new Error(`The tax code ${code} has no rate.`);
  return Math.round((cents * percent) / 100);
}

/** The excess quantity is valued at the billed price and the price at the due quantity, so no cent counts twice. */
function compare(billed: Line, ordered: Line = { ...billed, quantity: 0 }, received = 0): Difference[] {
  const { line } = billed;
  const due = Math.min(billed.quantity, ordered.quantity, received);
  const agreed = due * ordered.cents;
  const price = due * billed.cents - agreed;
  const tolerated =
    Math.abs(price) <= PRICE_TOLERANCE.cents && Math.abs(price) * 100 <= agreed * PRICE_TOLERANCE.percent;
  const differences: Difference[] = [
    { line, type: "price", cents: price, tolerated },
    { line, type: "quantity", cents: (billed.quantity - due) * billed.cents, tolerated: false },
    { line, type: "tax_code", cents: tax(agreed, billed.tax_code) - tax(agreed, ordered.tax_code), tolerated: false },
  ];
  return differences.filter(({ cents }) => cents !== 0);
}

export function match(billed: readonly Line[], ordered: readonly Line[], received: readonly Line[]): Difference[] {
  return billed.flatMap((each) => {
    const same = ({ line }: Line): boolean => line === each.line;
    return compare(each, ordered.find(same), received.find(same)?.quantity);
  });
}
