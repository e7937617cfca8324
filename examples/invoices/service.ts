// The contract's handlers. By the time that one runs, its input is valid and its approval_id has been checked.
import { implement, type Fail, type Service } from "pinlatch";
import type { Erp, Invoice, Line, Order, Receipt } from "./erp.ts";
import { match } from "./match.ts";
import { toAmount, toCents } from "./money.ts";
import type { PricedLine, Tools } from "./tools.ts";

function priced({ line, item, quantity, cents, tax_code }: Line): PricedLine {
  return { line, item, quantity, unit_price: toAmount(cents), tax_code };
}

/** Suppliers write one number in many ways. */
function plainReference({ reference }: Invoice): string {
  return reference.replace(/[^a-z\d]/gi, "").toUpperCase();
}

export function invoiceService(erp: Erp): Service<Tools> {
  function findInvoice(id: string, fail: Fail<"INVOICE_NOT_FOUND">): Invoice {
    return erp.invoice(id) ?? fail("INVOICE_NOT_FOUND", `There is no invoice ${id}.`);
  }

  function requireOpen(order: Order | undefined, fail: Fail<"PO_CLOSED">): void {
    if (order?.closed) fail("PO_CLOSED", `Procurement has closed ${order.id}.`);
  }

  function findReceipt(orderId: string, fail: Fail<"GR_MISSING">): Receipt {
    return erp.receiptFor(orderId) ?? fail("GR_MISSING", `No delivery is booked for ${orderId}.`);
  }

  return implement<Tools>(new URL("contract.yaml", import.meta.url), {
    get_invoice({ invoice_id }, { fail }) {
      const { supplier_id, order_id, reference, date, status, currency, cents } = findInvoice(invoice_id, fail);
      return {
        invoice_id,
        supplier_id,
        purchase_order_id: order_id,
        reference,
        invoice_date: date,
        status,
        currency,
        total: toAmount(cents),
        lines: erp.lines(invoice_id).map(priced),
        posting_ids: erp.postingIds(invoice_id),
      };
    },

    get_purchase_order({ purchase_order_id }, { fail }) {
      const order = erp.order(purchase_order_id) ?? fail("PO_NOT_FOUND", `There is no order ${purchase_order_id}.`);
      requireOpen(order, fail);
      const { supplier_id, currency } = order;
      const lines = erp.lines(purchase_order_id);
      const total = toAmount(lines.reduce((sum, { quantity, cents }) => sum + quantity * cents, 0));
      return { purchase_order_id, supplier_id, currency, total, lines: lines.map(priced) };
    },

    get_goods_receipt({ purchase_order_id }, { fail }) {
      const { id, received_on } = findReceipt(purchase_order_id, fail);
      const lines = erp.lines(id).map(({ line, item, quantity }) => ({ line, item, quantity }));
      return { goods_receipt_id: id, purchase_order_id, received_on, lines };
    },

    run_three_way_match({ invoice_id }, { fail }) {
      const { order_id, currency } = findInvoice(invoice_id, fail);
      requireOpen(erp.order(order_id), fail);
      const receipt = findReceipt(order_id, fail);
      const found = match(erp.lines(invoice_id), erp.lines(order_id), erp.lines(receipt.id));
      const differences = found.map(({ line, type, cents }) => ({
        line,
        adjustment_type: type,
        amount: toAmount(cents),
      }));
      const result = { invoice_id, purchase_order_id: order_id, goods_receipt_id: receipt.id, currency, differences };
      if (found.every(({ tolerated }) => tolerated)) return result;
      return fail("TOLERANCE_EXCEEDED", `${invoice_id} differs from ${order_id} or ${receipt.id}.`, result);
    },

    get_supplier_history({ supplier_id }, { fail }) {
      const name = erp.supplierName(supplier_id) ?? fail("SUPPLIER_NOT_FOUND", `There is no supplier ${supplier_id}.`);
      const invoices = erp.invoicesFrom(supplier_id).map(({ id, date, status, currency, cents }) => {
        return { invoice_id: id, invoice_date: date, status, currency, total: toAmount(cents) };
      });
      return { supplier_id, name, invoices };
    },

    check_duplicate_invoice({ invoice_id }, { fail }) {
      const invoice = findInvoice(invoice_id, fail);
      const all = erp.invoicesFrom(invoice.supplier_id);
      const first = all.findLast((each) => plainReference(each) === plainReference(invoice)) ?? invoice;
      if (first.id === invoice_id) return { invoice_id, invoices_compared: all.length - 1 };
      return fail("DUPLICATE_INVOICE", `${invoice_id} repeats ${first.id}.`, { earlier_invoice_id: first.id });
    },

    // The gate answers this one. Who may approve what is policy, so its errors are rules in the config.
    request_approval: null,

    post_invoice_adjustment({ invoice_id, adjustment_type, amount, currency, approval_id }, { fail }) {
      const invoice = findInvoice(invoice_id, fail);
      requireOpen(erp.order(invoice.order_id), fail);
      if (erp.isPeriodClosed(invoice.date))
        fail("PERIOD_CLOSED", `The books of ${invoice.date.slice(0, 7)} are closed.`);
      if (currency !== invoice.currency) fail("INVALID_ARGUMENTS", `${invoice_id} is in ${invoice.currency}.`);
      const cents = toCents(amount) ?? fail("INVALID_ARGUMENTS", "amount must be in whole cents.");
      if (cents > invoice.cents) fail("INVALID_ARGUMENTS", "amount is more than the invoice's total.");
      const posting_id = erp.post(invoice_id, adjustment_type, cents, approval_id);
      return { posting_id, invoice_id, new_total: toAmount(invoice.cents - cents), currency };
    },

    notify_supplier({ invoice_id, topic, message, approval_id }, { fail }) {
      const { supplier_id } = findInvoice(invoice_id, fail);
      return { notification_id: erp.queueMessage(invoice_id, topic, message, approval_id), invoice_id, supplier_id };
    },
  });
}
