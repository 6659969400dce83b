import type { ComponentChildren, VNode } from 'preact';
import { undoStrips } from '../../app/stripping/undo';
import { isReply } from '../../core/chat/message';
import { t } from '../../core/i18n';
import { controlTable, type ControlGroup } from '../../core/stored/controls';
import { notify } from '../../host/dialogs';
import { Button } from '../kit/Button';
import { Checkbox } from '../kit/Inputs';
import { useLiveApp } from '../kit/live';
import { useApp } from '../kit/mount';
import { Hint, Row, type WithChildren } from '../kit/Text';
import { refreshByHand } from '../memory/actions';
import { showPrompts } from '../recapCalls/PromptEditor';
import { stripByHand } from '../stripping/preview';
import { Controls } from './Controls';
import { Profiles } from './Profiles';
import type { SettingLookup } from './settingAccess';

/** A checkbox for each character who has spoken in the open chat. */
function Speakers(): ComponentChildren {
  const { chat, store } = useLiveApp();
  const names = [...new Set(chat?.messages.filter(isReply).map(({ name }) => name))];
  if (!chat || names.length === 0)
    return <Hint>{t`Characters appear here once they have spoken in the open chat.`}</Hint>;
  const off = store.state(chat).disabled_characters;
  const toggle = (name: string, on: boolean): Promise<void> => {
    const others = store.state(chat).disabled_characters.filter((other) => other !== name);
    return store.saveState(chat, { disabled_characters: on ? others : [...others, name] });
  };
  return names.map((name) => (
    <Checkbox
      key={name}
      title={t`Recaps do not read the messages of an unticked character`}
      checked={!off.includes(name)}
      onChange={(on) => toggle(name, on)}
    >
      {name}
    </Checkbox>
  ));
}

const Section = ({ name, tooltip, children }: WithChildren & { name: string; tooltip: string }): VNode => (
  <details>
    <summary title={tooltip}>{name}</summary>
    {children}
  </details>
);

/** Every setting that is not at the top of the drawer, in folded sections. */
export function MoreSettings({ lookUp, inView }: { lookUp: SettingLookup; inView: boolean }): VNode {
  const app = useApp();
  const noChat = !app.chat;
  const table = controlTable();
  const controls = (group: ControlGroup): VNode => <Controls specs={table[group]} lookUp={lookUp} />;
  const undoAll = async (): Promise<unknown> => notify('success', t`Messages restored: ${await undoStrips(app)}`);
  return (
    <details id="winnow_more">
      <summary title={t`Everything else. The defaults suit most chats`}>{t`More settings`}</summary>
      <Section name={t`Status blocks`} tooltip={t`Where old blocks are stripped`}>
        {controls('blocks')}
      </Section>
      <Section name={t`The saved chat`} tooltip={t`Stripping the text of the chat itself, and undoing that`}>
        {controls('saved')}
        <Row>
          <Button
            id="strip_content_now"
            title={t`Take the old blocks out of the saved chat`}
            disabled={noChat || lookUp('stripping.apply_to_messages').value !== true}
            onPress={() => stripByHand(app, { force: true })}
          >
            {t`Strip Now`}
          </Button>
          <Button
            id="winnow_undo_all"
            title={t`Put all stripped text back into this chat`}
            disabled={noChat}
            onPress={undoAll}
          >
            {t`Undo all strips`}
          </Button>
        </Row>
      </Section>
      <Section name={t`When to compact`} tooltip={t`When recaps are written unasked, and what they leave alone`}>
        {controls('compacting')}
      </Section>
      <Section name={t`Which messages count`} tooltip={t`What recaps are written from`}>
        {controls('counting')}
        <p>{t`Characters that count in this chat`}</p>
        <div id="winnow_speakers">{inView && <Speakers />}</div>
        <Hint>{t`Chapters that are written already follow a change here only after this button.`}</Hint>
        <Row>
          <Button
            id="winnow_refresh_memory"
            title={t`Mark the chapters that these settings would change as out of date. It calls no model`}
            disabled={noChat}
            onPress={() => refreshByHand(app)}
          >
            {t`Refresh Memory`}
          </Button>
        </Row>
      </Section>
      <Section name={t`Model and prompts`} tooltip={t`Which model writes the recaps, and what it is asked`}>
        {controls('model')}
        <Row>
          <Button
            id="winnow_prompts"
            title={t`Change and try the instructions that recaps are written by`}
            onPress={() => showPrompts(app)}
          >
            {t`Edit prompts`}
          </Button>
        </Row>
      </Section>
      <Section name={t`Memory in this chat`} tooltip={t`Whether and where the memory of this chat is sent`}>
        {controls('chat')}
      </Section>
      <Section name={t`Recall`} tooltip={t`Quoting old passages word for word`}>
        {controls('recall')}
      </Section>
      <Section name={t`Budget`} tooltip={t`Limits on the parts of a request`}>
        <Hint>{t`These shape the request, never the chat. 0 or empty is off.`}</Hint>
        {controls('budget')}
      </Section>
      <Section name={t`Prompt cache`} tooltip={t`Keeping the start of the request cheap`}>
        {controls('cache')}
      </Section>
      <Section name={t`Profiles`} tooltip={t`Other settings for some characters or chats`}>
        <Profiles />
      </Section>
    </details>
  );
}
