// Which new tool stands for a removed one. Only the definitions speak, so a close call names no successor.
import { actionOf } from "../ranking/action.ts";
import type { ToolDefinition } from "../tool.ts";
import { bestPairs, overlap, spelledAlike, type Scored } from "./likeness.ts";
import type { Profile, Profiles } from "./profile.ts";

const RENAMED = 0.55;
const RELATED = 0.3;

export class Successors {
  readonly #profiles: Profiles;
  readonly #renames: ReadonlyMap<string, Profile>;
  /** The new tools that are no old tool renamed. */
  readonly fresh: readonly Profile[];

  constructor(profiles: Profiles) {
    const { removed, added } = profiles;
    this.#profiles = profiles;
    const scored = removed.flatMap((from) => added.map((to) => this.#scored(from, to)));
    const pairs = bestPairs(scored, RENAMED);
    this.#renames = new Map(pairs.map(({ from, to }) => [from.tool.name, to]));
    const newNames = new Set(this.#renames.values());
    this.fresh = added.filter((profile) => !newNames.has(profile));
  }

  renamedTo(name: string): ToolDefinition | undefined {
    return this.#renames.get(name)?.tool;
  }

  /** For a removed tool with no clear new name: the most alike of the tools that it may have been merged into. */
  closest(name: string): ToolDefinition | undefined {
    const { before, after } = this.#profiles;
    const from = before.get(name);
    if (!from) return undefined;
    const near = [...after.values()]
      .filter((to) => isBroader(to, from))
      .map((to) => this.#scored(from, to))
      .filter(({ score }) => score >= RELATED);
    return near.sort((a, b) => b.score - a.score)[0]?.to.tool;
  }

  #scored(from: Profile, to: Profile): Scored<Profile> {
    return { from, to, score: this.#likeness(from, to) };
  }

  #likeness(from: Profile, to: Profile): number {
    if (from.name.join("") === to.name.join("")) return 2;
    const { prose, parameters } = this.#profiles;
    const [did, does] = [actionOf(from.name), actionOf(to.name)];
    const bare = from.parameters.size + to.parameters.size === 0;
    const score =
      0.4 * overlap(from.name, to.name, spelledAlike) +
      0.4 * prose.likeness(from.prose, to.prose) +
      0.2 * (bare ? 1 : parameters.likeness(from.parameters, to.parameters));
    const sameText = Boolean(from.tool.description) && from.tool.description === to.tool.description;
    return (did && does && did !== does ? score / 2 : score) + (sameText ? 0.2 : 0);
  }
}

/** `issue_read` is broader than `get_issue_comments`: its name speaks of nothing else. */
function isBroader({ subject }: Profile, narrow: Profile): boolean {
  return subject.length > 0 && subject.every((word) => narrow.name.some((other) => word.startsWith(other)));
}
