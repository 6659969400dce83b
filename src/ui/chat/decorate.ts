import { staleSpans } from '../../app/request/folds';
import type { Winnow } from '../../app/winnow';
import type { Plan } from '../../core/context/plan';
import { exclusion } from '../../core/memory/messageFilter';
import { absentAt } from '../../core/story/audience';
import { namesIn } from '../../core/story/unseen';
import { shownMessages } from '../../host/page';
import { foldMessage } from '../stripping/folding';
import { drawBadges } from './badges';

/** Marks and folds the messages on screen as the plan of the next request has them. */
export async function decorateChat(app: Winnow, plan: Plan, isCurrent: () => boolean): Promise<void> {
  const rules = app.requireSession().rules();
  const shown = shownMessages();
  const folding = app.store.settings().content_stripping.apply_to_display;
  const stale = folding ? await staleSpans(app, plan, shown[0]?.index ?? 0) : undefined;
  const pace = app.host.pacer();
  for (const each of shown.toReversed()) {
    const entry = plan.entries[each.index];
    if (!entry) continue;
    const { message } = entry;
    const excluded = await exclusion(message, rules, app.count);
    await pace();
    if (!isCurrent()) return;
    drawBadges(app, each, entry, excluded, namesIn(absentAt(message, rules.company), rules.company));
    if (message !== app.host.streamingMessage()) foldMessage(each, message, stale?.get(each.index) ?? []);
  }
}
