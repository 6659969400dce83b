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

export interface Outgoing {
  names: Names;
  scripts: readonly OutgoingScript[];
  readFile: (url: string) => Promise<string | undefined>;
}

/** Puts the names in place of `{{user}}` and `{{char}}`. Every other macro stays text. */
export const withNames = (text: string, names: Names): string =>
  text.replace(/\{\{\s*(user|char)\s*\}\}/gi, (_, who: string) => names[who.toLowerCase() as keyof Names]);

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
const recordsOf = (list: unknown): Record<string, unknown>[] => (Array.isArray(list) ? list.filter(isRecord) : []);

/** SillyTavern rewrites the single `file` of older chats only when it draws the message. */
const filesOf = ({ extra }: ChatMessage): Record<string, unknown>[] => recordsOf(extra?.files ?? [extra?.file]);

const captionsOf = ({ extra }: ChatMessage): string[] =>
  recordsOf([extra, ...recordsOf(extra?.media)]).flatMap((item) => (item.append_title ? [stringOf(item.title)] : []));

export const hasAttachedText = (message: ChatMessage): boolean =>
  filesOf(message).length > 0 || captionsOf(message).length > 0;

/** The message as the chat model would read it: its files, its text after the scripts, then its captions. */
export async function outgoingText(message: ChatMessage, { names, scripts, readFile }: Outgoing): Promise<string> {
  // In a group, `{{char}}` in a reply is whoever speaks.
  const isCharacter = !message.is_user && !message.is_system && message.extra?.type !== 'narrator';
  const own = isCharacter ? { ...names, char: message.name } : names;
  const text = scripts
    .filter((script) => (message.is_user ? script.onUser : script.onReplies))
    .reduce((result, script) => (result === '' ? '' : runScript(result, script, own)), textOf(message));
  const files: string[] = [];
  for (const { text: inline, url } of filesOf(message)) {
    files.push(stringOf(inline) || (typeof url === 'string' ? ((await readFile(url)) ?? '') : ''));
  }
  return withNames([...files, text, ...captionsOf(message)].filter((part) => part !== '').join('\n\n'), own);
}
