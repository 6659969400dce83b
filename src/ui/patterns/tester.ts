import { tryRule, type Trial } from '../../app/kernel/matching/tryRule';
import { SlowRule } from '../../app/kernel/ports';
import type { Winnow } from '../../app/winnow';
import { textOf } from '../../core/chat/message';
import { appliesTo, roleOf, ruleError, type PatternDraft } from '../../core/contentStripping/pattern';
import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { debounce, fill, h, hint, labelled, warning, type Child } from '../dom';
import { excerpt, messageExcerpt, paged } from '../excerpt';

export interface Tester {
  element: HTMLElement;
  test(draft: PatternDraft): void;
}

function cautions(trials: readonly Trial[]): Child[] {
  return [
    trials.some(({ greedy }) => greedy > 0) &&
      warning(t`This pattern takes most of a message. Check that it does not remove story.`),
    trials.some(({ slow }) => slow) && warning(t`This pattern is slow, and will delay sending.`),
  ];
}

async function results(app: Winnow, draft: PatternDraft, sample: string): Promise<Child[]> {
  if (draft.pattern === '')
    return [hint(t`Type a pattern above, or press a pattern's test button, to see what it removes.`)];
  const error = ruleError(draft);
  if (error) return [warning(error)];
  const texts = app.chat?.messages.map((message) => (appliesTo(draft, roleOf(message)) ? textOf(message) : '')) ?? [];
  const onSample = await tryRule(app, draft, [sample]);
  const onChat = await tryRule(app, draft, texts);
  const [match] = onSample.samples;
  return [
    ...cautions([onSample, onChat]),
    match ? excerpt(match.text, match.spans) : sample !== '' && hint(t`No match in the sample text.`),
    texts.length > 0 && hint(t`Messages that match in this chat: ${onChat.samples.length} of ${texts.length}`),
    paged(onChat.samples.toReversed(), 3, messageExcerpt),
  ];
}

/** Shows, as the user types, what a pattern removes from sample text and from the open chat. */
export function patternTester(app: Winnow): Tester {
  let current: PatternDraft = { name: '', pattern: '', flags: '' };
  let latest = 0;
  const sample = h('textarea', { id: 'pattern-test-text', class: 'text_pole', rows: 2 });
  const output = h('div', { class: 'pattern-test-result', 'aria-live': 'polite' });
  const explain = (error: unknown): Child[] => [
    warning(
      error instanceof SlowRule
        ? t`This pattern is too slow: it passed the time limit, and would be suspended.`
        : describeError(error),
    ),
  ];
  const run = debounce(async () => {
    const turn = ++latest;
    const children = await results(app, current, sample.value).catch(explain);
    if (turn === latest) fill(output, ...children);
  }, 200);
  sample.addEventListener('input', run);
  return {
    element: h('section', {}, h('h4', {}, t`Test`), labelled(t`Sample text`, sample), output),
    test(draft) {
      current = draft;
      run();
    },
  };
}
