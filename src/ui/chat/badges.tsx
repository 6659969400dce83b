import type { Winnow } from '../../app/winnow';
import { hasCuts } from '../../core/chat/fingerprint';
import { hasMark } from '../../core/chat/notes';
import type { Entry } from '../../core/context/entry';
import { describeExclusion, describeReason } from '../../core/context/reasons';
import { t } from '../../core/i18n';
import type { Exclusion } from '../../core/memory/messageFilter';
import { messageIndexAt, type ShownMessage } from '../../host/page';
import { BareButton } from '../kit/Button';
import { mount } from '../kit/mount';
import { Icon } from '../kit/Text';
import { showCuts } from '../stripping/preview';
import { showWindow } from '../window/Window';
import { showMessageOptions } from './MessageOptions';

/** A small icon beside a message's name. */
interface Badge {
  kind: string;
  glyph: string;
  label: string;
}

const GLYPHS = { full: 'check', stripped: 'filter', summarised: 'book', omitted: 'ban' };

/** A message that is sent as it is gets no badge for that, nor does one that SillyTavern already shows as hidden. */
function badgesOf({ message, state, reason }: Entry, exclusion: Exclusion | undefined, unseenBy: string): Badge[] {
  const plain = ['sent', 'pinned', 'pinned_hidden', 'hidden', 'unseen'].includes(reason);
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
    unseenBy !== '' && { kind: 'unseen', glyph: 'user-slash', label: t`Not seen by ${unseenBy}.` },
    excluded && { kind: 'excluded', glyph: 'comment-slash', label: describeExclusion(exclusion) },
    hasMark(message, 'scene_break') && {
      kind: 'scene',
      glyph: 'clapperboard',
      label: t`A scene ends with this message.`,
    },
  ].filter((badge) => badge !== false);
}

/** A badge for the user's own mark opens the message's options. One for the plan opens the window at that message. */
async function openBadge(app: Winnow, kind: string, index: number): Promise<void> {
  const message = app.requireChat().messages[index];
  const isPlanned = Object.hasOwn(GLYPHS, kind) && message && !hasMark(message, 'skip') && !hasMark(message, 'exclude');
  if (kind === 'scissors') await showCuts(app, index);
  else if (isPlanned) showWindow(app, kind === 'summarised' ? 'story' : 'request', index);
  else showMessageOptions(app, index);
}

export function drawBadges(
  app: Winnow,
  { element }: ShownMessage,
  entry: Entry,
  exclusion: Exclusion | undefined,
  unseenBy: string,
): void {
  element.classList.toggle('winnow-scene-end', hasMark(entry.message, 'scene_break'));
  // While Winnow is off the plan is not what is sent, so only the badge for text that was stripped is true.
  const { enabled } = app.requireSession().state();
  const badges = badgesOf(entry, exclusion, unseenBy).filter(({ kind }) => enabled || kind === 'scissors');
  let holder = element.querySelector<HTMLElement>('.winnow-marks');
  if (!holder) {
    if (badges.length === 0) return;
    holder = Object.assign(document.createElement('span'), { className: 'winnow-marks' });
    element.querySelector('.name_text')?.parentElement?.append(holder);
  }
  mount(
    app,
    holder,
    badges.map(({ kind, glyph, label }) => (
      <BareButton
        key={kind}
        class="winnow-mark"
        data-kind={kind}
        title={label}
        aria-label={label}
        onPress={() => openBadge(app, kind, messageIndexAt(element))}
      >
        <Icon name={glyph} />
      </BareButton>
    )),
  );
}
