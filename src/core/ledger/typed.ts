// Checks what the user types or imports into the ledger.
import { t } from '../i18n';
import { toOneLine } from '../memory/facts';
import { LONGEST } from '../memory/ledgerLines';
import type { LedgerTopic } from '../stored/ledger';

/** A subject or a topic. Throws the reason when the text cannot be one. */
export function ledgerName(input: string): string {
  const name = toOneLine(input);
  if (!/[\p{L}\p{N}]/u.test(name))
    throw new Error(t`A ledger line needs a subject and a topic, each with a letter or a digit.`);
  if (/[|｜]/.test(name)) throw new Error(t`A subject or a topic cannot contain "|".`);
  if (name.length > LONGEST.name)
    throw new Error(
      t`This subject or topic is too long: it has ${name.length} characters, and the limit is ${LONGEST.name}.`,
    );
  return name;
}

/** A line's value. Throws the reason when the text cannot be one. */
export function ledgerValue(input: string): string {
  const value = toOneLine(input);
  if (!/[^\p{Cf}\s]/u.test(value)) throw new Error(t`A value cannot be empty. To end the line, give - as its value.`);
  if (value.length > LONGEST.value)
    throw new Error(t`This value is too long: it has ${value.length} characters, and the limit is ${LONGEST.value}.`);
  return value;
}

export const checkedLine = ({ subject, topic }: LedgerTopic, value: string): LedgerTopic & { value: string } => ({
  subject: ledgerName(subject),
  topic: ledgerName(topic),
  value: ledgerValue(value),
});
