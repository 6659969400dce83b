import { memberNamed, setUnseen } from '../../app/chat/members';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { rangeFor } from '../commands/range';
import { rangeArgument, type Command } from '../commands/define';
import type { Argument } from '../../host/slashCommands';

export const memberArgument = (): Argument => ({ description: t`A member of the group, by name`, type: 'string' });

/** The avatar of the member whom a command names, if it names one. Throws when there is no such member. */
export const speakerNamed = (app: Winnow, name: string | undefined): string | undefined =>
  name === undefined ? undefined : memberNamed(app.requireSession(), name).avatar;

export const memberCommands = (app: Winnow): Command[] => [
  {
    name: 'context-unseen',
    help: t`Keeps messages from one member of the group, and all that is made from them.`,
    named: {
      member: { ...memberArgument(), required: true },
      off: { description: t`Remove the mark`, type: 'bool' },
    },
    unnamed: rangeArgument(),
    async run({ value, text, flag, tell }) {
      const session = app.requireSession();
      const name = text('member');
      if (session.rules().company && !name) throw new Error(t`Name the member, as in member=Mira.`);
      const member = memberNamed(session, name ?? '');
      const off = flag('off');
      const changed = await setUnseen(session, member, rangeFor(value, off, session.chat.messages.length), !off);
      tell(t`Messages changed: ${changed}`);
      return { changed };
    },
  },
];
