import type { ToolDefinition } from "../tool.ts";
import { actionOf, agreement } from "./action.ts";
import { TermIndex, termsAt } from "./term-index.ts";
import { isPlural, leadingPhrase, proseWords, type Word } from "./words.ts";

/** The bonus for a request that says every word of a tool's name. It lets `get_order` beat `get_order_line`. */
const NAME_BONUS = 0.2;
/** The bonus for a tool that acts on the very thing that the request leads with. */
const OBJECT_BONUS = 0.1;

/** A request names what it wants before it says where, so its first word counts twice as much as its last. */
function weighTerms(words: readonly Word[]): Map<string, number> {
  const weights = new Map<string, number>();
  for (const index of words.keys()) {
    for (const [term, weight] of termsAt(words, index)) {
      if (!weights.has(term)) weights.set(term, weight * (2 - index / words.length));
    }
  }
  return weights;
}

/** A stem in one tool's name: how much of the name it is, and whether it is the object. */
interface NamePart {
  readonly tool: number;
  readonly share: number;
  readonly isObject: boolean;
}

/** By stem. */
function nameParts(index: TermIndex): Map<string, NamePart[]> {
  const parts = new Map<string, NamePart[]>();
  for (const [tool, { stems, object }] of index.tools.entries()) {
    const whole = stems.reduce((sum, stem) => sum + index.rarity(stem), 0);
    for (const stem of stems) {
      const holders = parts.get(stem) ?? [];
      holders.push({ tool, share: index.rarity(stem) / whole, isObject: stem === object });
      parts.set(stem, holders);
    }
  }
  return parts;
}

/** BM25F for each tool, as a share of the most that these terms could score. */
function match(index: TermIndex, weights: ReadonlyMap<string, number>): Float64Array {
  const known = [...weights].filter(([term]) => index.postings.has(term));
  const possible = known.reduce((sum, [term, weight]) => sum + weight * index.rarity(term), 0);
  const scores = new Float64Array(index.tools.length);
  for (const [term, weight] of known) {
    const worth = (weight * index.rarity(term)) / possible;
    for (const { tool, strength } of index.postings.get(term) ?? [])
      scores[tool] = (scores[tool] ?? 0) + worth * strength;
  }
  return scores;
}

/** Indexes a menu. The function scores each tool for a request, in menu order: 0 shares no word, and 1 is very close. */
export function lexicalScorer(tools: readonly ToolDefinition[]): (request: string) => number[] {
  const index = new TermIndex(tools);
  const parts = nameParts(index);
  const listable = new Set(index.tools.flatMap(({ stems }) => (stems.includes("list") ? stems : [])));

  return (request) => {
    const written = proseWords(request);
    const action = actionOf(written);
    const lead = index.vocabulary.read(leadingPhrase(written));
    const weights = weighTerms(index.vocabulary.read(written));
    // "Show the orders" asks for a list without saying so.
    const wantsList = action === "read" && lead.some((word) => isPlural(word.written) && listable.has(word.stem));
    if (wantsList) weights.set("list", 2);

    const scores = match(index, weights);
    const leading = new Set(lead.map(({ stem }) => stem));
    for (const term of weights.keys()) {
      const objectBonus = leading.has(term) ? OBJECT_BONUS : 0;
      for (const { tool, share, isObject } of parts.get(term) ?? []) {
        scores[tool] = (scores[tool] ?? 0) + NAME_BONUS * share + (isObject ? objectBonus : 0);
      }
    }
    return index.tools.map((name, tool) => (scores[tool] ?? 0) * agreement(action, name.action));
  };
}
