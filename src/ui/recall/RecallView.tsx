import { useSignalEffect } from '@preact/signals';
import type { VNode } from 'preact';
import { findPassages } from '../../app/recall';
import { previewPlan } from '../../app/request/planner';
import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import type { Passage } from '../../core/recall/quote';
import { Button } from '../kit/Button';
import { SearchInput } from '../kit/Inputs';
import { useAsync } from '../kit/live';
import { Loaded } from '../kit/Loaded';
import { useApp } from '../kit/mount';
import { Hint } from '../kit/Text';
import { draftOf } from '../kit/viewState';
import { shownSpeaker } from '../members/Members';
import { GoToButton } from '../window/MessageRow';
import { useWindow } from '../window/Tab';

interface PassagesProps {
  plan: Plan;
  passages: readonly Passage[];
}

function Passages({ plan, passages }: PassagesProps): VNode {
  const app = useApp();
  const { chat } = useWindow().session;
  if (!app.store.options(chat).recall.enabled) return <Hint>{t`Recall is switched off.`}</Hint>;
  if (plan.answering.trim() === '')
    return <Hint>{t`When your message reaches back to something that is no longer sent, Winnow quotes it.`}</Hint>;
  if (passages.length === 0) return <Hint>{t`Nothing would be recalled.`}</Hint>;
  // A passage from the prologue has a negative index, and no message in this chat to go to.
  return (
    <ol class="winnow-list">
      {passages.map(({ index, text }, i) => (
        <li key={i} class="winnow-message winnow-passage">
          <p>
            {index >= 0 && <b>{`#${index} `}</b>}
            {text}
          </p>
          {index >= 0 && <GoToButton index={index} />}
        </li>
      ))}
    </ol>
  );
}

/** The passages that the next request quotes, and a box to see those of any other message. */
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
    </div>
  );
}
