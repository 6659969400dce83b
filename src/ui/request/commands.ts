import { setMark } from '../../app/chat/marks';
import { reportNextRequest } from '../../app/send/report';
import type { Winnow } from '../../app/winnow';
import type { Mark } from '../../core/chat/notes';
import { parseRange, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { shownMember } from '../members/Members';
import { memberArgument, speakerNamed } from '../members/commands';
import { rangeFor } from '../commands/range';
import { showWindow } from '../window/Window';
import { rangeArgument, type Command } from '../commands/define';

function rangeOfMark(mark: Mark, value: string, off: boolean, length: number): Range {
  if (value === '' && mark === 'scene_break') return parseRange(String(Math.max(0, length - 1)), length);
  const range = rangeFor(value, off, length);
  if (mark === 'scene_break' && !off && range.from < range.to)
    throw new Error(t`A scene break takes one message, not a range.`);
  return range;
}

export function contextCommands(app: Winnow): Command[] {
  const marking = (name: string, mark: Mark, help: string): Command => ({
    name,
    help,
    named: { off: { description: t`Remove the mark`, type: 'bool' } },
    unnamed: rangeArgument(),
    async run({ value, flag, tell }) {
      const off = flag('off');
      const changed = await setMark(
        app.requireSession(),
        mark,
        rangeOfMark(mark, value, off, app.requireChat().messages.length),
        !off,
      );
      tell(t`Messages changed: ${changed}`);
      return { changed };
    },
  });
  return [
    marking('recap-exclude', 'exclude', t`Excludes messages from memory.`),
    marking(
      'scene-break',
      'scene_break',
      t`Marks a message as the last of its scene: the newest, unless one is given.`,
    ),
    marking('context-pin', 'pin', t`Pins messages, so that they are sent however full the context is.`),
    marking('context-skip', 'skip', t`Leaves messages out of the request.`),
    marking('context-only', 'only', t`Sends only this range, the pins and the message being answered.`),
    {
      name: 'context-report',
      help: t`Returns each message's state in the next request, with its reason, and the request's tokens.`,
      named: { member: memberArgument() },
      async run({ quiet, text }) {
        const speaker = speakerNamed(app, text('member'));
        const report = await reportNextRequest(app.sender, speaker);
        if (!quiet) {
          shownMember(app.requireChat()).value = speaker ?? '';
          showWindow(app, 'request');
        }
        return report;
      },
    },
  ];
}
