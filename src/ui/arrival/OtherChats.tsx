import type { VNode } from 'preact';
import { adoptable } from '../../app/arrival/adopt';
import { continueStory } from '../../app/arrival/continueStory';
import { importMemory } from '../../app/arrival/importMemory';
import { adoptByHand, countHidden, includeHidden } from '../../app/arrival/offers';
import type { OpenChat } from '../../app/kernel/ports';
import { assertOpen } from '../../app/kernel/store';
import type { Winnow } from '../../app/winnow';
import { TOOL_NAMES } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import { askText, notify } from '../../host/dialogs';
import { Button, FileButton } from '../kit/Button';
import { Checkbox } from '../kit/Inputs';
import { useLiveApp, useLiveAsync } from '../kit/live';
import { Row } from '../kit/Text';
import { LinkedChats } from '../recall/LinkedChats';
import { useWindow } from '../window/Tab';
import { describeImport, describeSequel, agreesToLeaveSummaries } from './commands';

async function continueByHand(app: Winnow, chat: OpenChat): Promise<void> {
  if (!(await agreesToLeaveSummaries(app))) return;
  const name = await askText(
    t`The new chat starts with this one's memory, facts, pins, current blocks and last exchange, and can recall and search its messages. Messages that have no recap yet get one first. Name it, or leave this empty:`,
    '',
    t`Make the new chat`,
  );
  if (name === undefined) return;
  assertOpen(chat);
  notify('success', describeSequel(await continueStory(app, name)));
}

/** The controls that bring a story into the open chat, from another tool or a file, or carry it on into a new chat. */
export function OtherChats(): VNode {
  const app = useLiveApp();
  const { chat } = useWindow().session;
  const tools = useLiveAsync(() => adoptable(app.requireSession())).value ?? [];
  const included = app.store.state(chat).include_hidden;
  const importFile = async (read: () => Promise<string>): Promise<void> => {
    const text = await read();
    assertOpen(chat);
    notify('info', describeImport(await importMemory(app, text)));
  };
  return (
    <div class="winnow-ways-onward">
      <Row>
        {tools.map(({ tool, count }) => (
          <Button
            key={tool}
            class="winnow-adopt"
            title={t`Turns another tool's summaries of this chat into its memory, with no model call.`}
            onPress={() => adoptByHand(app.arrival, tool)}
          >
            {t`Adopt from ${TOOL_NAMES[tool]} (${count})`}
          </Button>
        ))}
        <FileButton
          inputId="winnow_import_memory"
          title={t`Takes a memory export as the story before this chat.`}
          onFile={importFile}
        >
          {t`Import a memory`}
        </FileButton>
        <Button
          id="winnow_continue"
          title={t`Opens a new chat that starts with this one's memory, facts, pins, current blocks and last exchange.`}
          onPress={() => continueByHand(app, chat)}
        >
          {t`Continue in a new chat`}
        </Button>
      </Row>
      <LinkedChats />
      {(included || countHidden(app.requireSession()) > 0) && (
        <Checkbox
          title={t`For history that another tool or /hide put away. The messages stay hidden.`}
          checked={included}
          onChange={(include) => includeHidden(app.arrival, include)}
        >
          {t`Recap and recall hidden messages`}
        </Checkbox>
      )}
    </div>
  );
}
