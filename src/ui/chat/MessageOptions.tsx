import { useComputed, useSignal, type ReadonlySignal } from '@preact/signals';
import type { VNode } from 'preact';
import { setMark } from '../../app/chat/marks';
import type { OpenChat } from '../../app/kernel/ports';
import { previewPlan } from '../../app/request/planner';
import type { Winnow } from '../../app/winnow';
import { originalText } from '../../core/chat/cuts';
import { hasMark, type Mark } from '../../core/chat/notes';
import { parseRange, type Range } from '../../core/chat/range';
import type { Entry } from '../../core/context/entry';
import { describeExclusion } from '../../core/context/reasons';
import { countFates, fateOf, type Fate } from '../../core/context/runs';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { exclusion, type Exclusion } from '../../core/memory/messageFilter';
import { showFindBlocks } from '../blocks/FindBlocks';
import { showFactFromMessage } from '../facts/fromMessage';
import { Button } from '../kit/Button';
import { openDialog } from '../kit/dialog';
import { Checkbox, Labelled, TextInput } from '../kit/Inputs';
import { useLiveApp, useLiveAsync, useSettled } from '../kit/live';
import { useApp } from '../kit/mount';
import { Row, Warning } from '../kit/Text';
import { UnseenBoxes } from '../members/Members';
import { besideTag, FateTag } from '../window/MessageRow';
import { showWindow } from '../window/Window';

interface FatesProps {
  entries: Entry[];
  /** Why recaps do not read the message, if there is just one. */
  excluded?: Exclusion;
}

async function readFates(app: Winnow, { from, to }: Range): Promise<FatesProps> {
  const entries = (await previewPlan(app.planner)).entries.slice(from, to + 1);
  const [entry, other] = entries;
  // An `unread:` reason says already why the message is excluded.
  if (!entry || other || entry.reason.startsWith('unread:')) return { entries };
  return { entries, excluded: await exclusion(entry.message, app.requireSession().rules(), app.count) };
}

/** What the next request does with one message and why, or with how many of several. */
function Fates({ entries, excluded }: FatesProps): VNode | VNode[] {
  const [entry, other] = entries;
  if (entry && !other) {
    return (
      <>
        <FateTag fate={fateOf(entry)} />
        <span>{besideTag(entry.reason)}</span>
        {excluded && <span>{describeExclusion(excluded)}</span>}
      </>
    );
  }
  return (Object.entries(countFates(entries)) as [Fate, number][])
    .filter(([, count]) => count > 0)
    .map(([fate, count]) => (
      <span key={fate}>
        <FateTag fate={fate} /> {count}
      </span>
    ));
}

/** The range that the user typed, or why it is none. */
type TypedRange = Range | string;

function RangeStatus({ typed }: { typed: ReadonlySignal<TypedRange> }): VNode {
  const app = useApp();
  const paused = useSettled(typed);
  const fates = useLiveAsync(async () => (typeof paused.value === 'string' ? undefined : readFates(app, paused.value)));
  return (
    <div class="winnow-row winnow-message-status" role="status">
      {fates.failed.value ? (
        <Warning>{describeError(fates.error.value)}</Warning>
      ) : (
        fates.value && <Fates {...fates.value} />
      )}
    </div>
  );
}

function MarkBoxes({ chat: { messages }, range }: { chat: OpenChat; range: Range }): VNode[] {
  const app = useLiveApp();
  const labels: [Mark, string][] = [
    ['pin', t`Pin: always send, however full the context`],
    ['skip', t`Skip: leave out of the request`],
    ['only', t`Send only these messages`],
    ['exclude', t`Exclude from memory: no recap reads it`],
    ['scene_break', t`End a scene with message ${range.to}`],
  ];
  return labels.map(([mark, label]) => {
    const marked = mark === 'scene_break' ? { from: range.to, to: range.to } : range;
    const on = messages.slice(marked.from, marked.to + 1).every((each) => hasMark(each, mark));
    // Unticking "only" for a part of its range would leave that part out, so it is removed from the whole chat.
    const target = mark === 'only' && on ? { from: 0, to: messages.length - 1 } : marked;
    return (
      <Checkbox key={mark} checked={on} onChange={(checked) => setMark(app.requireSession(), mark, target, checked)}>
        {label}
      </Checkbox>
    );
  });
}

function RangeOptions({ chat, index }: { chat: OpenChat; index: number }): VNode {
  const text = useSignal(String(index));
  const typed = useComputed((): TypedRange => {
    try {
      return parseRange(text.value, chat.messages.length);
    } catch (error) {
      return describeError(error);
    }
  });
  return (
    <>
      <RangeStatus typed={typed} />
      <Labelled label={t`Messages, such as 5 or 5-20`}>
        <TextInput id="winnow_range" text={text} />
      </Labelled>
      {typeof typed.value === 'string' ? (
        <Warning>{typed.value}</Warning>
      ) : (
        <>
          <MarkBoxes chat={chat} range={typed.value} />
          <UnseenBoxes range={typed.value} />
        </>
      )}
    </>
  );
}

/**
 * Opens the dialog that sets the marks of one message, or of a range.
 * @param selection Text that the user had selected in that message.
 */
export function showMessageOptions(app: Winnow, index: number, selection?: string): void {
  const chat = app.requireChat();
  const message = chat.messages[index];
  if (!message) return;
  const leaveFor = (next: () => unknown) => async (): Promise<unknown> => {
    dialog.close();
    await dialog.result;
    return next();
  };
  const learn = (): unknown =>
    showFindBlocks(app, selection ? { example: selection } : { message: { index, text: originalText(message) } });
  const dialog = openDialog(
    app,
    { title: t`Message ${index}`, class: 'winnow-message-options' },
    <>
      <RangeOptions chat={chat} index={index} />
      <Row>
        <Button id="winnow_make_fact" onPress={leaveFor(() => showFactFromMessage(app, index, selection))}>
          {selection ? t`Make a fact from the selected text` : t`Make a fact from this message`}
        </Button>
        <Button id="winnow_learn_selection" onPress={leaveFor(learn)}>
          {selection ? t`Make a pattern from the selected text` : t`Make a pattern from this message`}
        </Button>
        <Button onPress={leaveFor(() => showWindow(app, 'request', index))}>{t`Show it in the next request`}</Button>
      </Row>
    </>,
  );
}
