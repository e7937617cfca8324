import { shortfalls, type Shortfall } from "../../schema/compare/compare.ts";
import { Field } from "../../schema/compare/outline.ts";
import type { Schema } from "../../schema/schema.ts";
import { withinEffort } from "../../schema/validate.ts";
import type { Difference } from "./change.ts";
import { compareFields, descriptionOf, type LoneField } from "./fields.ts";
import { renamedFields } from "./renamed-fields.ts";
import type { RuleId } from "./rules.ts";
import { isTold, isWithin, looserWords, stricterWords } from "./shortfall-words.ts";

const RULE_OF_KEYWORD: readonly (readonly [RegExp, RuleId])[] = [
  [/^required$/, "input-required-added"],
  [/^type$/, "input-type-changed"],
  [/^(values|enum)$/, "input-value-removed"],
  [/^(min|max|multipleOf|uniqueItems)/, "input-limit-tightened"],
  [/^(pattern|format)$/, "input-pattern-changed"],
  [/^properties$/, "parameter-removed"],
  [/^additionalProperties$/, "input-closed"],
];

export function inputDifferences(before: Schema, after: Schema): Difference[] {
  if (hasCollapsed(before, after)) {
    const message = "the input schema collapsed to nothing: it lists no parameters any more";
    return [{ rule: "input-collapsed", path: "", message }];
  }
  const stricter = shortfalls(before, after);
  const fields = withinEffort(() => compareFields(before, after, "input"));
  if (!stricter || !fields) {
    return [{ rule: "input-unproven", path: "", message: "the input schema changed, and is too intricate to compare" }];
  }
  const renames = renamedFields(fields.dropped, fields.added);
  const breaks = withRenames(stricter, renames);
  const lone = [...fields.added, ...fields.dropped];
  const newNames = new Set(renames.values());
  return [
    ...breaks,
    ...fields.dropped
      .filter((one) => !isTold(one.path, stricter) && !breaks.some(({ path }) => path === one.path))
      .map((one) => dropped(one, renames.get(one.path))),
    ...fields.added.filter((one) => !isTold(one.path, stricter) && !newNames.has(one.path)).map(added),
    ...fields.notes,
    ...widenings(before, after, (path) => !isTold(path, stricter) && !lone.some((one) => isWithin(path, one.path))),
  ];
}

/** As when a server's schema library is upgraded under it. Dropping one optional parameter is no collapse. */
function hasCollapsed(before: Schema, after: Schema): boolean {
  const had = [...new Field([before]).members().values()];
  const saysNothing = Object.keys(after.source).every((keyword) => /^(\$schema|type|title|description)$/.test(keyword));
  return saysNothing && (had.length > 1 || had.some(({ required }) => required) || (!after.types && had.length > 0));
}

/** A rename shows as an old name that is refused, a new one that is required, or both. It reads as one change. */
function withRenames(stricter: readonly Shortfall[], renames: ReadonlyMap<string, string>): Difference[] {
  const left = new Set(stricter);
  const renamed = [...renames].flatMap(([path, renamedTo]): Difference[] => {
    const signs = stricter.filter(
      (one) =>
        one.example !== undefined &&
        (one.path === path || (isWithin(renamedTo, one.path) && one.keyword === "required")),
    );
    for (const sign of signs) left.delete(sign);
    const witness = (signs.find((sign) => sign.path === path) ?? signs[0])?.example;
    return signs.length === 0
      ? []
      : [{ rule: "parameter-renamed", path, message: `${path} is now ${renamedTo}`, witness, renamedTo }];
  });
  return [...renamed, ...[...left].map(toBreak)];
}

function toBreak(shortfall: Shortfall): Difference {
  const { path, keyword, example } = shortfall;
  const message = stricterWords(shortfall, "the input", "takes");
  if (example === undefined)
    return { rule: "input-unproven", path, message: `${message}; no call that this breaks was found` };
  const [, rule = "input-narrowed"] = RULE_OF_KEYWORD.find(([keywords]) => keywords.test(keyword)) ?? [];
  return { rule, path, message, witness: example };
}

function dropped({ path, holder }: LoneField, renamedTo: string | undefined): Difference {
  const fate =
    holder === "" ? "pinlatch refuses calls that send it, and the server may ignore it" : "the server may ignore it";
  const what = renamedTo === undefined ? `${path} is no longer listed` : `${path} seems to be ${renamedTo} now`;
  return { rule: "parameter-dropped", path, message: `${what}: ${fate}`, renamedTo };
}

function added({ path, holder, field, freeForm }: LoneField): Difference {
  if (freeForm && holder !== "") {
    return { rule: "input-unproven", path, message: `${holder} took any keys, and now has a schema for ${path}` };
  }
  const summary = `${path} is new`;
  const description = descriptionOf(field);
  return { rule: "parameter-added", path, message: description ? `${summary}: ${description}` : summary, summary };
}

function widenings(before: Schema, after: Schema, wanted: (path: string) => boolean): Difference[] {
  return (shortfalls(after, before, wanted) ?? [])
    .filter(({ example }) => example !== undefined)
    .map((one) => ({ rule: "input-widened", path: one.path, message: looserWords(one, "the input", "takes") }));
}
