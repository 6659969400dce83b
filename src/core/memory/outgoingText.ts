import { captionsOf, filesOf } from '../chat/attachments';
import { textOf, type ChatMessage } from '../chat/message';
import { isRecord } from '../stored/repair';

/** One of the user's Regex scripts that changes what is sent to the model. */
export interface OutgoingScript {
  find: RegExp;
  replacement: string;
  /** Taken out of each group before it goes into the replacement. */
  trim: string[];
  onUser: boolean;
  onReplies: boolean;
}

export interface Names {
  user: string;
  char: string;
}

export interface OutgoingRules {
  names: Names;
  /** A script's pattern may hold the names. */
  scripts: (names: Names) => readonly OutgoingScript[];
  readFile: (url: string) => Promise<string | undefined>;
}

const NAME_MACRO = /\{\{\s*(?:user|char)\s*\}\}|<(?:user|bot|char)>/gi;

/** Puts the names in place of `{{user}}` and `{{char}}`, and of their older forms. Every other macro stays text. */
export const withNames = (text: string, names: Names): string =>
  text.replace(NAME_MACRO, (macro) => (/user/i.test(macro) ? names.user : names.char));

/** What SillyTavern's Regex extension does, but for its last step, which would run the macros in the message. */
function runScript(text: string, { find, replacement, trim }: OutgoingScript, names: Names): string {
  return text.replace(find, (...match: unknown[]) => {
    const named = match.at(-1);
    return replacement.replace(/\{\{match\}\}|\$(\d+)|\$<([^>]+)>/gi, (_, number?: string, name?: string) => {
      const group = name === undefined ? match[Number(number ?? 0)] : isRecord(named) && named[name];
      return trim.reduce((left, cut) => left.replaceAll(withNames(cut, names), ''), stringOf(group));
    });
  });
}

const stringOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** The names in force in a message. In a group, `{{char}}` in a reply is whoever speaks. */
function namesIn(message: ChatMessage, names: Names): Names {
  // A notice or a narration has a type. A reply that is only hidden has none.
  return !message.is_user && !message.extra?.type ? { ...names, char: message.name } : names;
}

/** The message's own text after the scripts. */
export function scriptedText(
  message: ChatMessage,
  { names, scripts }: Pick<OutgoingRules, 'names' | 'scripts'>,
): string {
  const own = namesIn(message, names);
  return scripts(own)
    .filter((script) => (message.is_user ? script.onUser : script.onReplies))
    .reduce((result, script) => (result === '' ? '' : runScript(result, script, own)), textOf(message));
}

/** The message as the chat model would read it: its files, its text after the scripts, then its captions. */
export async function outgoingText(message: ChatMessage, outgoing: OutgoingRules): Promise<string> {
  const text = scriptedText(message, outgoing);
  const files: string[] = [];
  for (const { text: inline, url } of filesOf(message)) {
    files.push(stringOf(inline) || (typeof url === 'string' ? ((await outgoing.readFile(url)) ?? '') : ''));
  }
  const parts = [...files, text, ...captionsOf(message)].filter((part) => part !== '');
  return withNames(parts.join('\n\n'), namesIn(message, outgoing.names));
}
