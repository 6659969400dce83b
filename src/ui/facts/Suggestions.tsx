import type { VNode } from 'preact';
import { answerSuggestion } from '../../app/memory/edit';
import { t } from '../../core/i18n';
import { isChapter, type Placed } from '../../core/memory/tree';
import { Button, IconButton } from '../kit/Button';
import { Fold, Paged } from '../kit/Lists';
import { Actions } from '../kit/Text';
import { useWindow } from '../window/Tab';

/** A fact that the model proposed as it wrote a chapter. It is not sent until the user keeps it. */
interface Suggestion {
  chapterId: string;
  fact: string;
}

export const suggestionsOf = (placed: Placed): Suggestion[] =>
  (isChapter(placed) ? (placed.recap.suggestions ?? []) : []).map((fact) => ({ chapterId: placed.recap.id, fact }));

export function SuggestionRow({ chapterId, fact }: Suggestion): VNode {
  const { session } = useWindow();
  const answer = (keep: boolean) => () => answerSuggestion(session, chapterId, fact, keep);
  return (
    <div class="winnow-row winnow-suggestion">
      <span>{t`Suggested fact: ${fact}`}</span>
      <Actions>
        <Button class="winnow-suggestion-keep" title={t`Send this with every request`} onPress={answer(true)}>
          {t`Keep`}
        </Button>
        <IconButton icon="xmark" label={t`Dismiss`} onPress={answer(false)} />
      </Actions>
    </div>
  );
}

/** Every chapter's suggestions in one folded list, since their chapters may be many pages apart. */
export function SuggestionList({ recaps }: { recaps: readonly Placed[] }): VNode | null {
  const all = recaps.flatMap(suggestionsOf);
  if (all.length === 0) return null;
  return (
    <Fold id="suggestions" summary={t`Suggested facts: ${all.length}`}>
      <Paged id="suggestions" items={all}>
        {(suggestion) => (
          <li key={suggestion.chapterId + suggestion.fact} class="winnow-card">
            <SuggestionRow {...suggestion} />
          </li>
        )}
      </Paged>
    </Fold>
  );
}
