import { useSignalEffect } from '@preact/signals';
import type { VNode } from 'preact';
import { findPassages } from '../../app/recall';
import { previewPlan } from '../../app/request/planner';
import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import type { Passage } from '../../core/recall/quote';
import { Button } from '../kit/Button';
import { SearchInput } from '../kit/Inputs';
import { Fold } from '../kit/Lists';
import { useAsync, useLiveApp } from '../kit/live';
import { Loaded } from '../kit/Loaded';
import { useApp } from '../kit/mount';
import { Hint, Tag } from '../kit/Text';
import { draftOf } from '../kit/viewState';
import { shownSpeaker } from '../members/Members';
import { GoToButton } from '../window/MessageRow';
import { useWindow } from '../window/Tab';

interface PassagesProps {
  plan: Plan;
  passages: readonly Passage[];
}

/** A passage of an earlier chat or of the prologue has no message in this chat to go to. */
function PassageRow({ passage: { chat, index, text } }: { passage: Passage }): VNode {
  return (
    <li class="winnow-message winnow-passage">
      <p>
        {chat !== undefined && <Tag>{chat}</Tag>} {index >= 0 && <b>{`#${index} `}</b>}
        {text}
      </p>
      {chat === undefined && index >= 0 && <GoToButton index={index} />}
    </li>
  );
}

const PassageList = ({ passages }: { passages: readonly Passage[] }): VNode => (
  <ol class="winnow-list">
    {passages.map((passage, i) => (
      <PassageRow key={i} passage={passage} />
    ))}
  </ol>
);

function Passages({ plan, passages }: PassagesProps): VNode {
  const app = useApp();
  const { chat } = useWindow().session;
  if (!app.store.options(chat).recall.enabled) return <Hint>{t`Recall is switched off.`}</Hint>;
  if (plan.answering.trim() === '')
    return <Hint>{t`When your message reaches back to something that is no longer sent, Winnow quotes it.`}</Hint>;
  if (passages.length > 0) return <PassageList passages={passages} />;
  const isLate = app.recall.added.get(plan.entries) === 'late';
  return <Hint>{isLate ? t`Not known yet: recall is still reading the story.` : t`Nothing would be recalled.`}</Hint>;
}

/** What the last send since the chat opened recalled. */
function LastSend(): VNode | null {
  const { open } = useLiveApp();
  const plan = open?.sender.lastPlan;
  if (!plan || !open.session.options().recall.enabled) return null;
  const added = open.recall.added.get(plan.entries) ?? [];
  if (added === 'late') return <Hint>{t`The last send went without recall, which was still reading the story.`}</Hint>;
  if (added.length === 0) return <Hint>{t`The last send recalled nothing.`}</Hint>;
  return (
    <div class="winnow-card winnow-last-recall">
      <Fold id="last recall" summary={<b>{t`Passages that the last send recalled: ${added.length}`}</b>}>
        <PassageList passages={added} />
      </Fold>
    </div>
  );
}

/** The passages that the next request quotes, a box to see those of any other message, and the last send's. */
export function RecallView(planned: PassagesProps): VNode {
  const app = useApp();
  const { chat } = useWindow().session;
  const typed = draftOf(chat, 'recall question', '');
  // A new object for each press of "Try", so that the same question can be tried again.
  const asked = draftOf(chat, 'recall question asked', { text: '' });
  const tried = useAsync(async (): Promise<PassagesProps | undefined> => {
    const { text } = asked.value;
    if (text === '') return undefined;
    const plan = await previewPlan(app.planner, text, shownSpeaker(app.requireSession()));
    return { plan, passages: (await findPassages(app.recall, plan)).passages };
  });
  const ask = (): void => void (asked.value = { text: typed.value.trim() });
  useSignalEffect(() => {
    if (typed.value === '') ask();
  });
  return (
    <div class="winnow-recall">
      <div class="winnow-search">
        <SearchInput label={t`Try a question about the story`} text={typed} onEnter={ask} />
        <Button title={t`Show what sending this would recall. Nothing is sent`} onPress={ask}>{t`Try`}</Button>
      </div>
      <div aria-live="polite">
        {asked.value.text === '' ? (
          <Passages {...planned} />
        ) : (
          <Loaded from={tried} progress={t`Reading the chat…`}>
            {(result) => <Passages {...result} />}
          </Loaded>
        )}
      </div>
      <LastSend />
    </div>
  );
}
