// Written by `pinlatch export --to typescript`. Change the contract, not this file.

export type Tools = {
  /** Returns one supplier invoice with its lines, total and status, and the ids of its supplier and purchase order. Use it first, when you are asked to look at an invoice or why it is blocked. Fails with INVOICE_NOT_FOUND if no invoice has this id. */
  get_invoice: {
    input: GetInvoiceInput;
    output: GetInvoiceOutput;
    errors: "INVOICE_NOT_FOUND";
  };
  /** Returns what was ordered from a supplier: the agreed prices, quantities and tax codes. Use it when you need the terms that an invoice should have followed. Fails with PO_NOT_FOUND for an unknown id, and with PO_CLOSED if procurement has closed the order. */
  get_purchase_order: {
    input: GetPurchaseOrderInput;
    output: GetPurchaseOrderOutput;
    errors: "PO_NOT_FOUND" | "PO_CLOSED";
  };
  /** Returns what the warehouse received against a purchase order, and on which day. Use it when you need to know whether goods were delivered, or how many arrived. Fails with GR_MISSING if no delivery has been booked. */
  get_goods_receipt: {
    input: GetGoodsReceiptInput;
    output: GetGoodsReceiptOutput;
    errors: "GR_MISSING";
  };
  /** Compares an invoice with its purchase order and goods receipt, line by line, under the company's tolerances, and changes nothing. Use it to find each mismatch and its amount, instead of working them out yourself. Fails with TOLERANCE_EXCEEDED, which lists the differences, if any is too large; or with INVOICE_NOT_FOUND, PO_CLOSED or GR_MISSING if there is nothing to compare. */
  run_three_way_match: {
    input: RunThreeWayMatchInput;
    output: RunThreeWayMatchOutput;
    errors: "TOLERANCE_EXCEEDED" | "INVOICE_NOT_FOUND" | "PO_CLOSED" | "GR_MISSING";
  };
  /** Returns a supplier's name and past invoices, newest first, with how each ended. Use it to judge whether a problem is a one-off or the supplier's track record. Fails with SUPPLIER_NOT_FOUND for an unknown id. */
  get_supplier_history: {
    input: GetSupplierHistoryInput;
    output: GetSupplierHistoryOutput;
    errors: "SUPPLIER_NOT_FOUND";
  };
  /** Checks whether the same bill was already submitted or paid under another id. Use it before you propose an adjustment, or when you suspect double billing. Fails with DUPLICATE_INVOICE, which names the earlier one, or with INVOICE_NOT_FOUND. */
  check_duplicate_invoice: {
    input: CheckDuplicateInvoiceInput;
    output: CheckDuplicateInvoiceOutput;
    errors: "DUPLICATE_INVOICE" | "INVOICE_NOT_FOUND";
  };
  /** Asks the responsible person to sign off one exact adjustment or supplier message, and returns the approval_id that the write must present. It posts and sends nothing itself. Use it before post_invoice_adjustment or notify_supplier. Fails with APPROVER_NOT_FOUND if nobody is responsible for the invoice, or with INVOICE_NOT_FOUND. */
  request_approval: {
    input: RequestApprovalInput;
    output: RequestApprovalOutput;
    errors: "APPROVER_NOT_FOUND" | "INVOICE_NOT_FOUND";
  };
  /** Books a correction that lowers what is owed on an invoice, and returns its posting_id. A posting cannot be undone. Use it once a person has approved exactly these arguments. Fails with APPROVAL_MISSING without a valid approval_id, with PERIOD_CLOSED if the invoice's accounting period is closed, or with PO_CLOSED or INVOICE_NOT_FOUND. */
  post_invoice_adjustment: {
    input: PostInvoiceAdjustmentInput;
    output: PostInvoiceAdjustmentOutput;
    errors: "APPROVAL_MISSING" | "PERIOD_CLOSED" | "PO_CLOSED" | "INVOICE_NOT_FOUND";
  };
  /** Emails the supplier of an invoice about a problem with it. Each call sends a message, which cannot be recalled. Use it once a person has approved exactly this text. Fails with APPROVAL_MISSING without a valid approval_id, or with INVOICE_NOT_FOUND. */
  notify_supplier: {
    input: NotifySupplierInput;
    output: NotifySupplierOutput;
    errors: "APPROVAL_MISSING" | "INVOICE_NOT_FOUND";
  };
};

export type GetInvoiceInput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
};

export type GetInvoiceOutput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** A supplier, such as SUP-100. */
  supplier_id: string;
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
  /** The supplier's own number for the invoice. */
  reference: string;
  invoice_date: string;
  status: "blocked" | "matched" | "adjusted" | "paid";
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
  /** An amount in the currency's main unit, such as 125.50. */
  total: number;
  lines: ReadonlyArray<PricedLine>;
  /** The adjustments posted so far. */
  posting_ids: ReadonlyArray<string>;
};

export type GetPurchaseOrderInput = {
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
};

export type GetPurchaseOrderOutput = {
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
  /** A supplier, such as SUP-100. */
  supplier_id: string;
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
  /** An amount in the currency's main unit, such as 125.50. */
  total: number;
  lines: ReadonlyArray<PricedLine>;
};

export type GetGoodsReceiptInput = {
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
};

export type GetGoodsReceiptOutput = {
  /** A goods receipt, such as GR-7001. */
  goods_receipt_id: string;
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
  received_on: string;
  lines: ReadonlyArray<{
    line: number;
    item: string;
    quantity: number;
  }>;
};

export type RunThreeWayMatchInput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
};

export type RunThreeWayMatchOutput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** A purchase order, such as PO-5001. */
  purchase_order_id: string;
  /** A goods receipt, such as GR-7001. */
  goods_receipt_id: string;
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
  /** The differences that are within tolerance. */
  differences: ReadonlyArray<{
    line: number;
    /** The difference that is corrected. */
    adjustment_type: "price" | "quantity" | "tax_code";
    /** An amount in the currency's main unit, such as 125.50. */
    amount: number;
  }>;
};

export type GetSupplierHistoryInput = {
  /** A supplier, such as SUP-100. */
  supplier_id: string;
};

export type GetSupplierHistoryOutput = {
  /** A supplier, such as SUP-100. */
  supplier_id: string;
  name: string;
  invoices: ReadonlyArray<{
    /** An invoice, such as INV-1001. */
    invoice_id: string;
    invoice_date: string;
    status: "blocked" | "matched" | "adjusted" | "paid";
    /** The currency of the invoice. */
    currency: "EUR" | "GBP" | "USD";
    /** An amount in the currency's main unit, such as 125.50. */
    total: number;
  }>;
};

export type CheckDuplicateInvoiceInput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
};

export type CheckDuplicateInvoiceOutput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** How many other invoices of this supplier were compared. */
  invoices_compared: number;
};

export type RequestApprovalInput = {
  /** The write to approve. */
  tool: "post_invoice_adjustment" | "notify_supplier";
  /** The exact arguments of that write, without approval_id. */
  arguments: Adjustment | Notice;
  /** Why it is right, for the approver to read. */
  reason: string;
};

export type RequestApprovalOutput = {
  /** The id that request_approval returned for this exact call. */
  approval_id: string;
  /** The id counts once it is approved. */
  status?: "pending" | "approved";
};

export type PostInvoiceAdjustmentInput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** The difference that is corrected. */
  adjustment_type: "price" | "quantity" | "tax_code";
  /** How much to take off the invoice, in the currency's main unit, such as 125.50. */
  amount: number;
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
  /** The id that request_approval returned for this exact call. */
  approval_id: string;
};

export type PostInvoiceAdjustmentOutput = {
  /** The entry in the books. */
  posting_id: string;
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** An amount in the currency's main unit, such as 125.50. */
  new_total: number;
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
};

export type NotifySupplierInput = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** What the message is about. */
  topic: "price_difference" | "quantity_difference" | "tax_difference" | "missing_delivery" | "duplicate_invoice";
  /** The text that the supplier will read. */
  message: string;
  /** The id that request_approval returned for this exact call. */
  approval_id: string;
};

export type NotifySupplierOutput = {
  /** The message that was sent. */
  notification_id: string;
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** A supplier, such as SUP-100. */
  supplier_id: string;
};

export type PricedLine = {
  /** The line number, which invoice, order and receipt share. */
  line: number;
  item: string;
  quantity: number;
  /** An amount in the currency's main unit, such as 125.50. */
  unit_price: number;
  tax_code: string;
};

export type Adjustment = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** The difference that is corrected. */
  adjustment_type: "price" | "quantity" | "tax_code";
  /** How much to take off the invoice, in the currency's main unit, such as 125.50. */
  amount: number;
  /** The currency of the invoice. */
  currency: "EUR" | "GBP" | "USD";
};

export type Notice = {
  /** An invoice, such as INV-1001. */
  invoice_id: string;
  /** What the message is about. */
  topic: "price_difference" | "quantity_difference" | "tax_difference" | "missing_delivery" | "duplicate_invoice";
  /** The text that the supplier will read. */
  message: string;
};
