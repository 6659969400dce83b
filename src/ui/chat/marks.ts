import type { Winnow } from '../../app/winnow';
import { hasCuts } from '../../core/chat/fingerprint';
import { hasMark } from '../../core/chat/notes';
import type { Entry } from '../../core/context/entry';
import { describeExclusion, describeReason } from '../../core/context/reasons';
import { t } from '../../core/i18n';
import type { Exclusion } from '../../core/memory/messageFilter';
import { messageIndexAt, type ShownMessage } from '../../host/page';
import { showMessageOptions } from './messageDialog';
import { showCuts } from '../stripping/preview';
import { fill, h, icon, onPress } from '../dom';
import { showWindow } from '../window/window';

interface Badge {
  kind: string;
  glyph: string;
  label: string;
}

const GLYPHS = { full: 'check', stripped: 'filter', summarised: 'book', omitted: 'ban' };

/** Nothing for a message that is sent as it is, or that the host's own mark already shows as hidden. */
function marksOf({ message, state, reason }: Entry, exclusion: Exclusion | undefined): Badge[] {
  const plain = ['sent', 'pinned', 'pinned_hidden', 'hidden'].includes(reason);
  // A pin that is not sent all the same, such as a hidden tool call, says why not.
  const pinned = reason === 'pinned_hidden' || reason === 'hidden' ? reason : 'pinned';
  const excluded =
    exclusion !== undefined && !['system', 'skipped'].includes(exclusion) && !reason.startsWith('unread:');
  return [
    hasCuts(message) && {
      kind: 'scissors',
      glyph: 'scissors',
      label: t`Text was stripped from this message. Show it, or undo.`,
    },
    !plain && { kind: state, glyph: GLYPHS[state], label: describeReason(reason) },
    hasMark(message, 'pin') && { kind: 'pin', glyph: 'thumbtack', label: describeReason(pinned) },
    excluded && { kind: 'excluded', glyph: 'comment-slash', label: describeExclusion(exclusion) },
    hasMark(message, 'scene_break') && {
      kind: 'scene',
      glyph: 'clapperboard',
      label: t`A scene ends with this message.`,
    },
  ].filter((mark) => mark !== false);
}

/** A mark that the user set opens the box that set it. One that Winnow set opens the window at that message. */
async function openMark(app: Winnow, kind: string, index: number): Promise<void> {
  const message = app.requireChat().messages[index];
  const isPlanned = Object.hasOwn(GLYPHS, kind) && message && !hasMark(message, 'skip') && !hasMark(message, 'exclude');
  if (kind === 'scissors') await showCuts(app, index);
  else if (isPlanned) showWindow(app, kind === 'summarised' ? 'story' : 'request', index);
  else showMessageOptions(app, index);
}

export function drawMarks(
  app: Winnow,
  { element }: ShownMessage,
  entry: Entry,
  exclusion: Exclusion | undefined,
): void {
  const marks = marksOf(entry, exclusion);
  const drawn = marks.map(({ label }) => label).join();
  let holder = element.querySelector<HTMLElement>('.winnow-marks');
  element.classList.toggle('winnow-scene-end', hasMark(entry.message, 'scene_break'));
  if ((holder?.dataset.drawn ?? '') === drawn) return;
  holder ??= h('span', { class: 'winnow-marks' });
  holder.dataset.drawn = drawn;
  element.querySelector('.name_text')?.parentElement?.append(holder);
  const draw = ({ kind, glyph, label }: Badge): HTMLElement =>
    onPress(
      h(
        'button',
        {
          type: 'button',
          class: 'winnow-mark',
          'data-kind': kind,
          'data-key': kind,
          title: label,
          'aria-label': label,
        },
        icon(glyph),
      ),
      () => app.attempt(() => openMark(app, kind, messageIndexAt(element))),
    );
  fill(holder, ...marks.map(draw));
}
