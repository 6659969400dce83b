import { fingerprint } from '../chat/fingerprint';
import type { ChatMessage } from '../chat/message';
import { t } from '../i18n';
import type { Fact } from '../stored/chatState';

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

/**
 * The facts that a branch keeps: those learnt from a message that it has, and those of unknown origin. The message
 * is looked for by its text too, since deleting earlier messages moves it.
 */
export function factsOfBranch(facts: readonly Fact[], messages: readonly ChatMessage[]): Fact[] {
  const isInBranch = ({ source }: Fact): boolean =>
    !source || source.index < messages.length || messages.some((message) => fingerprint(message) === source.hash);
  return facts.filter(isInBranch);
}

/** The facts as the model gets them. Empty when there are none. */
export function formatFacts(facts: readonly Pick<Fact, 'text'>[]): string {
  if (facts.length === 0) return '';
  return ['[Established Facts]', ...facts.map(({ text }) => `- ${toOneLine(text)}`), '[End Established Facts]'].join(
    '\n',
  );
}
