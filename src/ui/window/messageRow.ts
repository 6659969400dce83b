import { textOf } from '../../core/chat/message';
import { snippetOf, type Query } from '../../core/chat/textSearch';
import { isSent, type Entry } from '../../core/context/entry';
import { describeReason, type Reason } from '../../core/context/reasons';
import { fateOf, type Fate } from '../../core/context/runs';
import { t } from '../../core/i18n';
import { shortened } from '../../core/shortened';
import { h, hint, iconButton } from '../dom';
import type { Lists } from './lists';
import type { Frame } from './tab';

/** Past this, as with a pasted book, laying the text out would hold the page. */
const LONGEST_SHOWN = 50_000;

export const wholeText = (text: string): HTMLElement =>
  h('p', { class: 'winnow-text' }, shortened(text, LONGEST_SHOWN));

export function fateTag(fate: Fate): HTMLElement {
  const words = { sent: t`Sent`, recapped: t`Recapped`, forgotten: t`Forgotten`, left_out: t`Left out` };
  return h('span', { class: 'winnow-tag', 'data-fate': fate }, words[fate]);
}

/** A reason to stand beside its fate's tag, where "Sent as it is" would only say "Sent" again. */
export const besideTag = (reason: Reason): string => (reason === 'sent' ? t`Word for word.` : describeReason(reason));

/** A text's opening words, or those around what was searched for. */
export function snippet(text: string, query?: Query): HTMLElement {
  const { before, match, after } = snippetOf(text, query);
  return h('span', { class: 'winnow-snippet' }, before, match !== '' && h('mark', {}, match), after);
}

/** What the model gets of a message that is sent, and the chat's text of any other. */
export const shownText = (entry: Entry): string => (isSent(entry) ? entry.text : textOf(entry.message));

export const goToButton = ({ goTo }: Pick<Frame, 'goTo'>, index: number): HTMLElement =>
  iconButton('location-arrow', t`Go to message ${index}`, () => goTo(index), {
    class: 'winnow-go',
    'data-key': `go:${index}`,
  });

export interface RowSpec extends Pick<Frame, 'goTo'> {
  lists: Lists;
  /** For a search result, which shows the chat's own text and says whether it is sent. */
  query?: Query;
}

export const messageKey = (index: number): string => `message:${index}`;

/** One message: its opening words, the whole text when unfolded, and a way to it in the chat. */
export function messageRow(spec: RowSpec, entry: Entry, tokens = 0): HTMLElement {
  const { lists, query } = spec;
  const { index, message, reason } = entry;
  const text = query ? textOf(message) : shownText(entry);
  const summary = [
    h('b', {}, `#${index} ${message.name}`),
    query && fateTag(fateOf(entry)),
    tokens > 0 && h('span', { class: 'winnow-hint' }, t`Tokens: ${tokens}`),
    snippet(text, query),
  ];
  return h(
    'li',
    { class: 'winnow-message', 'data-index': index },
    lists.folded(messageKey(index), summary, () => [wholeText(text), hint(describeReason(reason))]),
    goToButton(spec, index),
  );
}
