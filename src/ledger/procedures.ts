import { activityProcedures } from "./activity.ts";
import { apiKeyProcedures } from "./api-keys.ts";
import { approvalProcedures } from "./approvals.ts";
import { auditProcedures } from "./audit.ts";
import { claimProcedures } from "./claim.ts";
import { inquiryProcedures } from "./inquiry.ts";
import { limitProcedures } from "./limits.ts";
import { operationProcedures } from "./operations.ts";
import { outboxProcedures } from "./outbox.ts";
import { secretProcedures } from "./secrets.ts";
import { settleProcedures } from "./settle.ts";
import { upkeepProcedures } from "./upkeep.ts";
import { versionProcedures } from "./versions.ts";
import { workflowProcedures } from "./workflows.ts";

/** All that the ledger can do, by name. */
export const PROCEDURES = {
  ...activityProcedures,
  ...apiKeyProcedures,
  ...approvalProcedures,
  ...auditProcedures,
  ...claimProcedures,
  ...inquiryProcedures,
  ...limitProcedures,
  ...operationProcedures,
  ...outboxProcedures,
  ...secretProcedures,
  ...settleProcedures,
  ...upkeepProcedures,
  ...versionProcedures,
  ...workflowProcedures,
};

export type ProcedureName = keyof typeof PROCEDURES;
export type InputOf<Name extends ProcedureName> = Parameters<(typeof PROCEDURES)[Name]["body"]>[1][number];
export type OutputOf<Name extends ProcedureName> = Awaited<ReturnType<(typeof PROCEDURES)[Name]["body"]>>[number];
