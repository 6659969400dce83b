import { linkChat, linkedNames, unlinkChat } from '../../app/recall/linking';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import type { Command } from '../commands/define';

export const linkCommand = (app: Winnow): Command => ({
  name: 'recap-link',
  help: t`Makes another chat of this character or group an earlier chat of this one: its messages can be recalled and searched, and its recaps come as a prologue.`,
  named: { off: { description: t`Takes the link away. The recaps stay`, type: 'bool' } },
  unnamed: { description: t`The other chat's name`, type: 'string', required: true },
  async run({ value, flag, tell }) {
    if (value.trim() === '') throw new Error(t`Give the name of a chat of this character or group.`);
    const { session, earlier } = app.recall;
    await (flag('off') ? unlinkChat : linkChat)(session, earlier, value);
    const linked = linkedNames(session);
    tell(linked.length > 0 ? t`Earlier chats: ${linked.join(', ')}` : t`This chat has no earlier chats.`);
    return { linked };
  },
});
