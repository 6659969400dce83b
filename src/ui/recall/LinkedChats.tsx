import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { otherChats } from '../../app/recall/earlierChats';
import { linkChat, unlinkChat } from '../../app/recall/linking';
import { t } from '../../core/i18n';
import { linksOf } from '../../core/recall/links';
import { Button, IconButton } from '../kit/Button';
import { Select, type MenuItem } from '../kit/Inputs';
import { useAsync, useLiveApp } from '../kit/live';
import { Hint, Tag } from '../kit/Text';
import { useWindow } from '../window/Tab';

/** The earlier chats of the open one, and a list of the others to pick one more from. */
export function LinkedChats(): VNode {
  const app = useLiveApp();
  const { session } = useWindow();
  const links = linksOf(session.state());
  const names = useAsync(() => otherChats(session)).value ?? [];
  const others = names.filter((name) => !links.some((link) => link.name === name)).sort();
  const picked = useSignal('');
  const name = others.includes(picked.value) ? picked.value : '';
  const items: MenuItem[] = [['', t`Pick an earlier chat`], ...others.map((other): MenuItem => [other, other])];
  return (
    <div class="winnow-links">
      {links.length > 0 && (
        <Hint>{t`Recall and the search also read these earlier chats. Winnow never writes to them.`}</Hint>
      )}
      <ul class="winnow-list">
        {links.map((link) => (
          <li key={link.name} class="winnow-message winnow-passage">
            <p>
              {link.name} {link.gone && <Tag>{t`Its file is gone`}</Tag>}
            </p>
            <IconButton
              icon="link-slash"
              label={t`Unlink "${link.name}"`}
              onPress={() => unlinkChat(session, app.recall.earlier, link.name)}
            />
          </li>
        ))}
      </ul>
      {others.length > 0 && (
        <div class="winnow-search">
          <Select
            id="winnow_link_chat"
            aria-label={t`Pick an earlier chat`}
            items={items}
            value={name}
            onChange={(value) => (picked.value = value)}
          />
          <Button
            id="winnow_link"
            title={t`Its messages can then be recalled and searched, and its recaps come as a prologue.`}
            inactive={name === ''}
            onPress={() => linkChat(session, app.recall.earlier, name)}
          >
            {t`Link`}
          </Button>
        </div>
      )}
    </div>
  );
}
