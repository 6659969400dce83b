import { useComputed, useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { tryRule, type RuleTrial } from '../../app/kernel/matching/tryRule';
import { SlowRule } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import { appliesTo, roleOf, ruleError, type PatternDraft } from '../../core/contentStripping/pattern';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { Excerpt, MessageExcerpts } from '../kit/Excerpt';
import { Labelled, TextArea } from '../kit/Inputs';
import { useAsync, useSettled } from '../kit/live';
import { Hint, Warning } from '../kit/Text';
import type { WithEditor } from './editorState';

/** A half-typed pattern can be very slow, so it is tried only after this long a pause in typing. */
const TYPING_PAUSE_MS = 200;

interface TestResultProps {
  sample: string;
  onSample: RuleTrial;
  onChat: RuleTrial;
  messageCount: number;
}

async function runTest(app: Winnow, draft: PatternDraft, sample: string): Promise<TestResultProps> {
  const error = ruleError(draft);
  if (error) throw new Error(error);
  const texts = app.chat?.messages.map((message) => (appliesTo(draft, roleOf(message)) ? textOf(message) : '')) ?? [];
  const onSample = await tryRule(app, draft, [sample]);
  return { sample, onSample, onChat: await tryRule(app, draft, texts), messageCount: texts.length };
}

function TestResult({ sample, onSample, onChat, messageCount }: TestResultProps): VNode {
  const [match] = onSample.samples;
  return (
    <>
      {onSample.greedy + onChat.greedy > 0 && (
        <Warning>{t`This pattern takes most of a message. Check that it does not remove story.`}</Warning>
      )}
      {(onSample.slow || onChat.slow) && <Warning>{t`This pattern is slow, and will delay sending.`}</Warning>}
      {match ? (
        <Excerpt text={match.text} spans={match.spans} />
      ) : (
        sample !== '' && <Hint>{t`No match in the sample text.`}</Hint>
      )}
      {messageCount > 0 && (
        <Hint>{t`Messages that match in this chat: ${onChat.samples.length} of ${messageCount}`}</Hint>
      )}
      <MessageExcerpts messages={onChat.samples.toReversed()} step={3} />
    </>
  );
}

const explain = (error: unknown): string =>
  error instanceof SlowRule
    ? t`This pattern is too slow: it passed the time limit, and would be suspended.`
    : describeError(error);

/** Shows, as the user types, what a pattern removes from sample text and from the open chat. */
export function PatternTester({ editor }: WithEditor): VNode {
  const sample = useSignal('');
  const typed = useComputed(() => ({ draft: editor.tested.value, text: sample.value }));
  const input = useSettled(typed, TYPING_PAUSE_MS);
  const result = useAsync(() => {
    const { draft, text } = input.value;
    return draft?.pattern ? runTest(editor.app, draft, text) : undefined;
  });
  return (
    <section ref={editor.tester}>
      <h4>{t`Test`}</h4>
      <Labelled label={t`Sample text`}>
        <TextArea id="pattern-test-text" rows={2} value={sample.value} onEdit={(text) => (sample.value = text)} />
      </Labelled>
      <div class="pattern-test-result" aria-live="polite">
        {result.failed.value ? (
          <Warning>{explain(result.error.value)}</Warning>
        ) : result.value ? (
          <TestResult {...result.value} />
        ) : (
          <Hint>{t`Type a pattern above, or press a pattern's test button, to see what it removes.`}</Hint>
        )}
      </div>
    </section>
  );
}
