import type { ChatMessage } from '../chat/message';
import type { Hit } from '../contentStripping/match';
import { keepLatest, type Pattern } from '../contentStripping/pattern';
import { COPIES_COMPARED, endingOf, type Ending, type PrintedCopy } from './unfinished';

/** A message with what the patterns found in it. The text is read only for the few that have to be judged. */
export interface Holder {
  message: ChatMessage;
  text: () => string;
  hits: readonly Hit[];
  /** How many newer messages the request has. Needed only for patterns with a `min_depth`. */
  depth?: number;
}

/** Whether the pattern leaves a message alone for being among the newest. */
export const isSpared = (pattern: Pattern | undefined, depth = Infinity): boolean => depth < (pattern?.min_depth ?? 0);

/** Beyond those kept, this many of the newest copies are enough to compare with. A long chat has thousands. */
const EXTRA_COPIES = 100;

type Spoken = Pick<Holder, 'message'>;

const avatarOf = (message: ChatMessage): string | undefined =>
  'original_avatar' in message && typeof message.original_avatar === 'string' ? message.original_avatar : undefined;

/**
 * For each copy, all the copies of its speaker, in order. Two members of a group may share a name, so the avatar
 * counts too; a message without one, such as an imported one, goes with the newest speaker of its name.
 */
function bySpeaker<T extends Spoken>(copies: readonly T[]): Map<T, T[]> {
  const avatars = new Map<string, string | undefined>();
  for (const { message } of copies) avatars.set(message.name, avatarOf(message) ?? avatars.get(message.name));
  const lists = new Map<string, T[]>();
  return new Map(
    copies.map((copy) => {
      const { name } = copy.message;
      const speaker = `${name}/${avatarOf(copy.message) ?? avatars.get(name) ?? ''}`;
      const list = lists.get(speaker) ?? [];
      lists.set(speaker, list);
      list.push(copy);
      return [copy, list];
    }),
  );
}

/**
 * The copies that a pattern keeps, of all the messages that it matched, given oldest first.
 *
 * The newest `keep_latest` replies keep theirs, for each speaker with `per_speaker`. A user's copy takes no reply's
 * place, since it may be a quotation: it stays only until that many newer copies of anyone's have followed it.
 * `judge` says how a reply's copy ends, given those before it. A `cut` one goes; a `short` one stays, but does not count.
 */
export function newestCopies<T extends Spoken>(
  pattern: Pattern,
  copies: readonly T[],
  judge: (copy: T, earlier: readonly T[]) => Ending = () => 'whole',
): T[] {
  const keep = keepLatest(pattern);
  if (keep === 0) return [];
  const all = copies.filter(({ message }) => !message.is_user);
  const replies = pattern.per_speaker ? all : all.slice(-(keep + EXTRA_COPIES));
  const speakers = bySpeaker(replies);
  const kept = copies.slice(-keep).filter(({ message }) => message.is_user);
  for (const series of pattern.per_speaker ? new Set(speakers.values()) : [replies]) {
    let left = keep;
    for (const copy of series.toReversed()) {
      if (left === 0) break;
      // Another speaker's block may be of another length, so it shows nothing about this one.
      const own = speakers.get(copy) ?? [];
      const position = own.lastIndexOf(copy);
      const ending = judge(copy, own.slice(Math.max(0, position - COPIES_COMPARED), position).reverse());
      if (ending !== 'cut') kept.push(copy);
      if (ending === 'whole') left--;
    }
  }
  return kept;
}

/** For each message that holds a current block, the positions of the patterns whose block that is. */
export function currentRules<T extends Holder>(patterns: readonly Pattern[], messages: readonly T[]): Map<T, number[]> {
  const copies = patterns.map((): T[] => []);
  for (const each of messages) {
    for (const { rule, replaced } of each.hits)
      if (!replaced && copies[rule]?.at(-1) !== each) copies[rule]?.push(each);
  }
  const current = new Map<T, number[]>();
  patterns.forEach((pattern, rule) => {
    const printed = ({ text, hits }: T): PrintedCopy => ({
      text: text(),
      spans: hits.filter((hit) => hit.rule === rule && !hit.replaced),
    });
    const judge = (copy: T, earlier: readonly T[]): Ending => endingOf(printed(copy), earlier.map(printed));
    for (const copy of newestCopies(pattern, copies[rule] ?? [], judge)) {
      current.set(copy, [...(current.get(copy) ?? []), rule]);
    }
  });
  return current;
}

/** The hits that are not current, for each of the messages, given oldest first. A hidden one holds nothing current. */
export function staleHits(patterns: readonly Pattern[], messages: readonly Holder[]): Hit[][] {
  const visible = messages.filter(({ message }) => !message.is_system);
  const current = currentRules(patterns, visible);
  const isStale = (holder: Holder, { rule, replaced }: Hit): boolean =>
    !isSpared(patterns[rule], holder.depth) && (replaced ?? !current.get(holder)?.includes(rule));
  return messages.map((holder) => holder.hits.filter((hit) => isStale(holder, hit)));
}
