// The places near the end of a request that will read differently in the next one.
import { hasArrived, probeOf } from '../context/builtText';
import { isInHistory, type Entry } from '../context/entry';
import { isInHead } from '../context/injections';
import type { Plan } from '../context/plan';

type UnsteadySource = 'note' | 'lore' | 'memory' | 'tail' | 'block' | 'other';

/** The request changes at this place, and the newest `depth` messages of the history stand after it. */
export interface Unsteady {
  depth: number;
  source: UnsteadySource;
}

/** A change this near the end is taken to come with every turn. A block further back may stay current for long. */
const NEAR = 12;

/** Winnow's own: texts injected at a depth move, and a current block goes when a newer one comes. */
export function unsteadyInPlan({ entries, injections }: Plan, stripping: boolean): Unsteady[] {
  const history = entries.filter(isInHistory);
  const blocks = history.flatMap((entry, i): Unsteady[] =>
    stripping && entry.currentRules ? [{ depth: history.length - i, source: 'block' }] : [],
  );
  const inChat = injections.filter(({ place }) => place.position === 1);
  return [
    ...blocks,
    ...inChat.map((injected): Unsteady => ({
      depth: injected.place.depth,
      source: isInHead(injected) ? 'memory' : 'tail',
    })),
  ];
}

const everyTurn = ({ depth, source }: Unsteady): boolean => source !== 'block' || depth <= NEAR;

const deepest = (places: readonly Unsteady[]): number => Math.max(0, ...places.map(({ depth }) => depth));

/** The position among the request's messages of the newest user message that has `depth` others of the history after it. */
function userMessageAt(
  depth: number,
  history: readonly Entry[],
  messages: readonly { role: string; text: string }[],
): number | undefined {
  let position = messages.length;
  for (const [after, { text, message }] of history.toReversed().entries()) {
    const probe = probeOf(text);
    if (!message.is_user || probe === '') continue;
    position = messages.findLastIndex((each, i) => i < position && each.role === 'user' && each.text.includes(probe));
    if (position < 0) return undefined;
    if (after >= depth) return position;
  }
  return undefined;
}

/**
 * The messages to mark, by their position in the request, the most useful first: the last user message that the next
 * request will still agree on, and the last before an old current block, in case that one goes.
 */
export function placeMarks(
  places: readonly Unsteady[],
  plan: Plan,
  messages: readonly { role: string; text: string }[],
): number[] {
  const history = plan.entries.filter(isInHistory);
  // A text that is injected deeper than the history is long stays at its top.
  const inside = places.filter(({ depth }) => depth < history.length);
  // Recall may go in the user's role, and may quote the words by which one of their messages is looked for.
  const isInjected = (text: string): boolean => plan.injections.some((injected) => hasArrived(injected.text, text));
  const spoken = messages.map((message) => (isInjected(message.text) ? { ...message, role: 'system' } : message));
  const depths = new Set([deepest(inside.filter(everyTurn)), deepest(inside)]);
  return [...new Set([...depths].flatMap((depth) => userMessageAt(depth, history, spoken) ?? []))];
}

/**
 * The least `claude.cachingAtDepth` whose earlier mark stands before all that changes each turn. The server marks user
 * turns, at that depth and two further back, and an injected text joins the user turn above it.
 */
export function claudeDepthFor(places: readonly Unsteady[]): number {
  const clear = Math.max(
    0,
    ...places.filter(everyTurn).map(({ depth, source }) => (source === 'block' ? depth : depth + 1)),
  );
  return Math.max(0, clear + (clear % 2) - 2);
}
