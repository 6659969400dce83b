import { fingerprint } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import { t } from '../i18n';
import type { Audience } from '../stored/audience';
import type { Fact } from '../stored/chatState';
import type { StoryRules } from '../story/visibility';
import { audienceOf, commonAudience, absentFrom, type Company } from '../story/audience';

/** A fact is one line, and is paid for at every send. */
export const LONGEST_FACT = 500;
export const MOST_FACTS = 200;

export const toOneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The text as a fact holds it. Throws the reason when it cannot be one. */
export function factText(input: string): string {
  const text = toOneLine(input);
  if (!/[^\p{Cf}\s]/u.test(text)) throw new Error(t`A fact cannot be empty.`);
  if (text.length > LONGEST_FACT)
    throw new Error(t`This fact is too long: it has ${text.length} characters, and the limit is ${LONGEST_FACT}.`);
  return text;
}

/** What is tied to a message as a fact is. The user's ledger lines are too. */
type Anchored = Pick<Fact, 'source' | 'audience'>;

/** Where the fact's message stands now; -1 if it was edited or is gone. */
function locate({ index, hash }: NonNullable<Fact['source']>, messages: readonly ChatMessage[]): number {
  const isIt = (message: ChatMessage | undefined): boolean => message !== undefined && fingerprint(message) === hash;
  if (isIt(messages[index])) return index;
  const places = messages.flatMap((message, i) => (isIt(message) ? i : []));
  return places.sort((a, b) => Math.abs(a - index) - Math.abs(b - index))[0] ?? -1;
}

/** What a fact keeps of the message that it was learnt from. */
export function sourceAt(
  index: number,
  messages: readonly ChatMessage[],
  company: Company | undefined,
): Fact['source'] {
  const message = messages[index];
  const audience = message && audienceOf(message, company);
  return message && { index, hash: fingerprint(message), ...(audience && { audience }) };
}

/** Who may know a fact: those whom the user has limited it to, and of them only those who saw its message. */
export function audienceOfFact(
  { audience, source }: Anchored,
  messages: readonly ChatMessage[],
  company: Company | undefined,
): Audience | undefined {
  const message = source && company && messages[locate(source, messages)];
  return commonAudience([audience, message ? audienceOf(message, company) : source?.audience], company?.members);
}

/** The facts that the speaker may know. */
export const factsFor = (
  facts: readonly Fact[],
  messages: readonly ChatMessage[],
  { company, speaker }: StoryRules,
): Fact[] =>
  facts.filter(
    (fact) => speaker === undefined || !absentFrom(audienceOfFact(fact, messages, company), company).includes(speaker),
  );

/**
 * The facts with their sources brought up to date, so that a branch can tell which lie in its past. A fact whose
 * message was edited or deleted goes to the message that stands in its place, and keeps the old one's audience as its
 * own. An unchanged fact is the same object.
 */
export function anchoredFacts<F extends Anchored>(
  facts: readonly F[],
  messages: readonly ChatMessage[],
  company: Company | undefined,
): F[] {
  return facts.map((fact) => {
    if (!fact.source) return fact;
    const found = locate(fact.source, messages);
    const source = sourceAt(found >= 0 ? found : Math.min(fact.source.index, messages.length - 1), messages, company);
    if (!source || JSON.stringify(source) === JSON.stringify(fact.source)) return fact;
    return { ...fact, source, audience: found >= 0 ? fact.audience : audienceOfFact(fact, messages, company) };
  });
}

/** The facts as another chat gets them, in which their messages are not. */
export const detachedFacts = (
  facts: readonly Fact[],
  messages: readonly ChatMessage[],
  company: Company | undefined,
): Fact[] => facts.map((fact) => ({ ...fact, source: undefined, audience: audienceOfFact(fact, messages, company) }));

/** The facts that a branch keeps: those learnt from a message that it has, and those of unknown origin. */
export const factsOfBranch = <F extends Anchored>(facts: readonly F[], messages: readonly ChatMessage[]): F[] =>
  facts.filter(({ source }) => !source || locate(source, messages) >= 0);

/** The facts as the model gets them. Empty when there are none. */
export function formatFacts(facts: readonly Pick<Fact, 'text'>[]): string {
  if (facts.length === 0) return '';
  return ['[Established Facts]', ...facts.map(({ text }) => `- ${toOneLine(text)}`), '[End Established Facts]'].join(
    '\n',
  );
}
