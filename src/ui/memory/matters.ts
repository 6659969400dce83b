import { leaveOut, resumeRecaps, retryFailure } from '../../app/memory/compact';
import { acceptMemory } from '../../app/memory/edit';
import { checkedMemory } from '../../app/memory/records';
import { mattersOf, type Matter } from '../../app/memory/standing';
import type { Winnow } from '../../app/winnow';
import { t } from '../../core/i18n';
import { button, debounce } from '../dom';
import { repairByHand } from './actions';
import { writeByHand } from './editor';

/** A send changes the data several times, and the memory is checked once for all of them. */
const SETTLE_MS = 100;

type Listener = (matters: Matter[]) => void;

const watches = new WeakMap<Winnow, { listeners: Set<Listener>; latest: Matter[] }>();

function startWatch(app: Winnow): { listeners: Set<Listener>; latest: Matter[] } {
  const watch = { listeners: new Set<Listener>(), latest: [] as Matter[] };
  const update = async (): Promise<void> => {
    if (app.chat) await checkedMemory(app.requireSession());
    const matters = app.open ? mattersOf(app.recapper) : [];
    if (JSON.stringify(matters) === JSON.stringify(watch.latest)) return;
    watch.latest = matters;
    for (const listener of watch.listeners) listener(matters);
  };
  const soon = debounce(() => app.attempt(update), SETTLE_MS);
  app.on('data', soon);
  app.on('queue', soon);
  soon();
  watches.set(app, watch);
  return watch;
}

/** Calls back now, and whenever what the memory has to tell changes. Returns a function that stops that. */
export function watchMatters(app: Winnow, listener: Listener): () => void {
  const { listeners, latest } = watches.get(app) ?? startWatch(app);
  listeners.add(listener);
  listener(latest);
  return () => listeners.delete(listener);
}

type Answer = [name: string, label: string, work: () => Promise<unknown>];

function answersTo(app: Winnow, matter: Matter): Answer[] {
  switch (matter.kind) {
    case 'failure': {
      const { failure } = matter;
      const retry: Answer = ['retry', t`Retry`, () => retryFailure(app.recapper, failure)];
      if (failure.level !== 'chapter') return [retry];
      const write: Answer = ['write', t`Write it myself`, () => writeByHand(app, failure)];
      return failure.recut
        ? [retry, write]
        : [retry, write, ['leave', t`Leave it out`, () => leaveOut(app.recapper, failure)]];
    }
    case 'error':
      return [
        ['retry', t`Retry`, () => resumeRecaps(app.recapper)],
        ['dismiss', t`Dismiss`, () => app.recapper.scheduler.resume()],
      ];
    case 'paused':
      return [['resume', t`Resume`, () => resumeRecaps(app.recapper)]];
    case 'out_of_date': {
      const accept: Answer = ['accept', t`It is still right`, () => acceptMemory(app.requireSession())];
      return matter.onlyEdited ? [accept] : [['repair', t`Repair`, () => repairByHand(app)], accept];
    }
    case 'doubt':
      return [];
  }
}

const tooltips = (): Record<string, string> => ({
  retry: t`Ask the model again`,
  write: t`Write this recap yourself, with no model call`,
  leave: t`Exclude these messages from memory`,
  dismiss: t`Put this error away`,
  resume: t`Go on writing recaps`,
  repair: t`Have the model write the out-of-date recaps again`,
  accept: t`Keep the recaps as they are, with no model call`,
});

export const answerButtons = (app: Winnow, matter: Matter): HTMLElement[] =>
  answersTo(app, matter).map(([name, label, work]) =>
    button(label, () => app.attempt(work), {
      class: `winnow-answer-${name}`,
      title: tooltips()[name],
      'data-key': `${name}:${matter.text}`,
    }),
  );

export const wholeText = (matter: Matter): string =>
  matter.kind === 'error' && matter.advice ? `${matter.text} ${matter.advice}` : matter.text;
