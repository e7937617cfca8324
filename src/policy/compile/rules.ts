import { basename } from "node:path";
import type { Variables } from "../cel/compile.ts";
import { CONDITION } from "../cel/expressions.ts";
import type { RuleConfig } from "../config/tool-schema.ts";
import type { Rule, ToolPolicy } from "../tool-policy.ts";
import { NONE } from "./empty.ts";
import type { Entry } from "./entry.ts";

type Rules = Pick<ToolPolicy, "rules" | "authorize" | "factRules" | "state">;

export function compileRules(entry: Entry, variables: () => Variables): Rules {
  function list(key: "rules" | "authorize" | "state"): readonly Rule[] {
    if (entry.config[key] === undefined) return NONE;
    const written = entry.spot(key).each<string | RuleConfig>(entry.config[key]);
    return written.map(([item, spot]) => {
      const config: RuleConfig = typeof item === "string" ? { check: item } : item;
      const { name, code, field, message, next, observe = false } = config;
      const check = entry.compile(config.check, spot.in("check"), variables(), CONDITION);
      if (field !== undefined && !entry.args.fields.has(field)) {
        entry.argument(field.split(/[.[]/)[0] ?? field, spot.in("field"));
      }
      if (key === "authorize" && check.facts.length > 0) {
        const because = "a missing record must read exactly like somebody else's";
        spot.refuse(config, ["code", "field", "message", "next"], because);
      }
      const where = [basename(check.at.file), check.at.line].filter(Boolean).join(":");
      return { name: name ?? code ?? where, check, code, field, message, next, observe };
    });
  }
  const rules = list("rules");
  const isPublic = ({ check }: Rule): boolean => check.facts.every((name) => entry.config.facts?.[name]?.public);
  return {
    rules: rules.filter(isPublic),
    authorize: list("authorize"),
    factRules: rules.filter((rule) => !isPublic(rule)),
    state: list("state"),
  };
}
