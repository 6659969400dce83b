import type { Plan } from '../../core/context/plan';
import { verdictOf, type Circumstances, type Verdict } from '../../core/context/verdict';
import { waitingChapters } from '../../core/memory/compaction';
import { toolToAdopt } from '../arrival/offers';
import { Work } from '../memory/work';
import type { OpenChat } from '../ports';
import type { Winnow } from '../winnow';

function strippingIn({ store, scanner }: Winnow, chat: OpenChat): Circumstances['stripping'] {
  const patterns = store.patterns(chat);
  if (patterns.length === 0) return 'no_patterns';
  if (!store.settings().content_stripping.apply_to_prompt) return 'off';
  return scanner.runnable(patterns).length < patterns.length ? 'pattern_cannot_run' : 'on';
}

function hasWork(work: Work, { memoryBudget }: Plan): boolean {
  const open = [...work.failures, ...work.scenes(), ...waitingChapters(work.memory, work.end)];
  if (open.length > 0 || work.needsRepair()) return true;
  return work.merge({ budget: memoryBudget, room: Infinity }, false) !== undefined;
}

/** The verdict on a plan of the open chat's next request. */
export function verdictOn(app: Winnow, chat: OpenChat, plan: Plan): Verdict {
  const { injection, chapters } = app.store.state(chat);
  return verdictOf(plan, {
    memoryOn: injection.enabled,
    hasPrologue: chapters.some(({ prologue }) => prologue),
    toolToAdopt: toolToAdopt(app, chat),
    compactsByItself: app.store.options(chat).auto_compact,
    canCompact: () => hasWork(new Work(app, chat), plan),
    stripping: strippingIn(app, chat),
  });
}
