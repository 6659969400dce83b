import { previewStrip, stripContentFromMessages } from '../../app/stripping/strip';
import { clearStripFlags, undoStrips } from '../../app/stripping/undo';
import type { Winnow } from '../../app/winnow';
import { parseRange } from '../../core/chat/range';
import { t } from '../../core/i18n';
import type { Argument } from '../../host/slashCommands';
import { showStripPreview, stripByHand } from './preview';
import { rangeArgument, wholeNumber, type Command } from '../commands/define';

export function stripCommands(app: Winnow): Command[] {
  const depth: Argument = {
    description: t`How many of the newest messages to leave alone, instead of the setting`,
    type: 'number',
    alias: 'depth',
  };
  return [
    {
      name: 'strip-content',
      help: t`Strips the saved chat with the active patterns. /strip-undo restores it.`,
      named: { force: { description: t`Also go over messages that have been checked`, type: 'bool' } },
      unnamed: depth,
      run({ flag, value, quiet }) {
        const options = { force: flag('force'), depth: wholeNumber(value, 'depth') };
        return quiet ? stripContentFromMessages(app, options) : stripByHand(app, options);
      },
    },
    {
      name: 'strip-preview',
      help: t`Shows what stripping the saved chat would remove, and changes nothing.`,
      unnamed: depth,
      async run({ value, quiet }) {
        const preview = await previewStrip(app, { depth: wholeNumber(value, 'depth') });
        if (!quiet) void showStripPreview(app, preview);
        return { messages: preview.messages.map(({ index, removed }) => ({ index, removed })), tokens: preview.tokens };
      },
    },
    {
      name: 'strip-undo',
      help: t`Restores stripped text, in the whole chat or in a range.`,
      unnamed: rangeArgument(),
      async run({ value, tell }) {
        const restored = await undoStrips(
          app,
          value ? parseRange(value, app.requireChat().messages.length) : undefined,
        );
        tell(t`Messages restored: ${restored}`);
        return { restored };
      },
    },
    {
      name: 'strip-clear-flags',
      help: t`Forgets which messages have been checked, so that the next strip goes over them all. Undo still works.`,
      async run({ tell }) {
        const cleared = await clearStripFlags(app);
        tell(t`Flags cleared: ${cleared}`);
        return { cleared };
      },
    },
  ];
}
