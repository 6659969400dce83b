import { compactAfterSetup, runSteps } from '../../app/setup/run';
import { findSteps } from '../../app/setup/steps';
import { assertOn, switchWinnow } from '../../app/kernel/switch';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import type { Command } from '../commands/define';
import { showSetup } from './SetupDialog';

export function setupCommands(app: Winnow): Command[] {
  return [
    {
      name: 'winnow-setup',
      help: t`Opens the set-up for this chat. With quiet=true it does the steps that are ticked there, which may call the model.`,
      async run({ quiet }) {
        if (!quiet) {
          showSetup(app);
          return { done: [] };
        }
        const open = app.requireOpen();
        assertOn(open.session);
        const steps = await findSteps(app);
        // Nobody saw the unticked steps, so they are not refused.
        const ticked = steps.filter((step) => step.ticked);
        const done = await runSteps(open, ticked, ticked);
        await compactAfterSetup(open, done);
        return { done };
      },
    },
    {
      name: 'winnow',
      help: t`Switches Winnow on or off in this chat, or says which it is. Off, it changes no request and calls no model.`,
      unnamed: { description: t`on or off`, type: 'string', choices: ['on', 'off'] },
      async run({ value, tell }) {
        const session = app.requireSession();
        const wanted = value.trim().toLowerCase();
        if (!['', 'on', 'off'].includes(wanted)) throw new Error(t`Use /winnow on or /winnow off.`);
        if (wanted !== '') await switchWinnow(session, wanted === 'on');
        const { enabled } = session.state();
        tell(enabled ? t`Winnow is on in this chat.` : t`Winnow is off in this chat.`);
        return { enabled };
      },
    },
  ];
}
