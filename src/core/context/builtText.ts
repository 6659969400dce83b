// Finds the plan's texts in the request that the host built from it.
import type { Entry } from './entry';

/** The stretches of a text that the host's macros and line-end changes leave as they are. */
export const lastingParts = (text: string): string[] =>
  text.split(/\{\{.*?\}\}|<[a-z]+>|\\(?=[{}])|[\r\n]/i).map((part) => part.trim());

/** The longest of those. */
export const probeOf = (text: string): string =>
  lastingParts(text).reduce((longest, part) => (part.length > longest.length ? part : longest), '');

/** Every injected text opens with a line of its own frame, which no message has. */
export const hasArrived = (injected: string, request: string): boolean =>
  request.includes(injected.split('\n', 1)[0] ?? '') && request.includes(probeOf(injected));

/** A piece as it stands in a text prompt. The host drops carriage returns, and may be set to drop empty lines. */
export function asJoinedIn(prompt: string): (piece: string) => string {
  const collapsed = !prompt.includes('\n\n');
  return (piece) => {
    const plain = piece.replace(/\r/g, '');
    return collapsed ? plain.replace(/\n+/g, '\n').replace(/^\n/, '') : plain;
  };
}

function probeOfEntry(entry: Entry): string {
  const tools = entry.tools ?? entry.message.extra?.tool_invocations;
  return probeOf(Array.isArray(tools) ? (tools.at(-1)?.result ?? '') : entry.text);
}

/**
 * How many of the oldest entries the host dropped. One that is missing between others that arrived was rewritten by
 * another extension, not dropped: the host only ever drops from the front.
 */
export function countDropped(history: readonly Entry[], request: string): number {
  let end = request.length;
  let dropped = 0;
  let missing = false;
  for (const [i, entry] of Array.from(history.entries()).reverse()) {
    const probe = probeOfEntry(entry);
    if (probe === '') continue;
    const at = end < probe.length ? -1 : request.lastIndexOf(probe, end - probe.length);
    if (at < 0 && !missing) dropped = i + 1;
    missing = at < 0;
    if (at >= 0) end = at;
  }
  return missing ? dropped : 0;
}
