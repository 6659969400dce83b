import { adoptable } from '../../app/arrival/adopt';
import { continueStory } from '../../app/arrival/continueStory';
import { importMemory } from '../../app/arrival/importMemory';
import { adoptByHand, countHidden, includeHidden, toolToAdopt } from '../../app/arrival/offers';
import type { OpenChat } from '../../app/kernel/ports';
import { assertOpen } from '../../app/kernel/store';
import type { Winnow } from '../../app/winnow';
import { TOOL_NAMES } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import { askText, confirm, notify } from '../../host/dialogs';
import { button, checkbox, debounce, fill, h, row } from '../dom';
import { onFile } from '../files';
import { keepCurrent } from '../live';
import { describeImport, describeSequel } from './commands';

/** Looking for other tools' summaries reads the whole chat, so it waits for a burst of changes to end. */
const SETTLE_MS = 500;

async function continueByHand(app: Winnow, chat: OpenChat): Promise<void> {
  const tool = toolToAdopt(app.arrival);
  const question = tool && t`The summaries by ${tool} go along only if you adopt them first.`;
  if (question && !(await confirm(question, t`Continue without them`))) return;
  const name = await askText(
    t`The new chat starts with this one's memory, facts, pins, current blocks and last exchange. Messages that have no recap yet get one first. Name it, or leave this empty:`,
    '',
    t`Make the new chat`,
  );
  if (name === undefined) return;
  assertOpen(chat);
  notify('success', describeSequel(await continueStory(app, name)));
}

function importControls(app: Winnow, chat: OpenChat): HTMLElement[] {
  const take = async (read: () => Promise<string>): Promise<void> => {
    const text = await read();
    assertOpen(chat);
    notify('info', describeImport(await importMemory(app, text)));
  };
  const input = h('input', {
    id: 'winnow_import_memory',
    type: 'file',
    accept: '.json,application/json',
    hidden: true,
  });
  const title = t`Takes a memory export as the story before this chat.`;
  return [
    onFile(input, (read) => app.attempt(() => take(read))),
    button(t`Import a memory`, () => input.click(), { title }),
  ];
}

async function adoptButtons(app: Winnow): Promise<HTMLElement[]> {
  const title = t`Turns another tool's summaries of this chat into its memory, with no model call.`;
  return (await adoptable(app.requireSession())).map(({ tool, count }) =>
    button(t`Adopt from ${TOOL_NAMES[tool]} (${count})`, () => app.attempt(() => adoptByHand(app.arrival, tool)), {
      class: 'winnow-adopt',
      'data-key': tool,
      title,
    }),
  );
}

function hiddenSwitch(app: Winnow, chat: OpenChat): HTMLElement | false {
  const included = app.store.state(chat).include_hidden;
  if (!included && countHidden(chat) === 0) return false;
  const change = (include: boolean): Promise<void> => app.attempt(() => includeHidden(app.arrival, include));
  const control = checkbox(t`Recap and recall hidden messages`, included, change, 'include_hidden');
  control.title = t`For history that another tool or /hide put away. The messages stay hidden.`;
  return control;
}

/** The controls that bring a story into the open chat, or carry it on into a new one. They keep themselves current. */
export function waysOnward(app: Winnow): HTMLElement {
  const root = h('div', { class: 'winnow-ways-onward' });
  const { chat } = app;
  if (!chat) return root;
  const onward = button(t`Continue in a new chat`, () => app.attempt(() => continueByHand(app, chat)), {
    id: 'winnow_continue',
    title: t`Opens a new chat that starts with this one's memory, facts, pins, current blocks and last exchange.`,
  });
  const [adoptions, hidden] = [h('span', { style: 'display: contents' }), h('div')];
  root.append(row(adoptions, ...importControls(app, chat), onward), hidden);
  const draw = (): Promise<void> =>
    app.attempt(async () => {
      fill(hidden, hiddenSwitch(app, chat));
      fill(adoptions, ...(await adoptButtons(app)));
    });
  void draw();
  keepCurrent(app, root, debounce(draw, SETTLE_MS));
  return root;
}
