// What makes this chat dearer than it need be, and what to do about it.
import { keepLatest } from '../../core/contentStripping/pattern';
import type { CauseKind } from '../../core/cost/causes';
import { claudeDepthFor } from '../../core/cost/unsteady';
import { t } from '../../core/i18n';
import type { Session } from '../kernel/session';
import type { Costs } from './costs';
import { forgetRefusal } from './marks';
import { billingOf, type Billing } from './terms';

export interface Cure {
  id: 'marks' | 'lore' | 'scan' | 'note' | 'depth' | 'macro' | 'keep_latest' | 'claude';
  text: string;
  /** Lines to copy into a file. */
  code?: string;
  action?: { label: string; run: () => unknown };
}

/** A cause counts as standing when it broke the cache in this many of the last few requests. */
const STANDING = { times: 2, requests: 5 };
/** Just above the newest message, a text that moves costs no more than the reply that loses its block. */
const HARMLESS_DEPTH = 1;
/** These are worth a notice; the others wait in the window. */
const OFFERED: readonly Cure['id'][] = ['marks', 'lore', 'scan'];

interface Case {
  costs: Costs;
  session: Session;
  billing: Billing;
  isStanding: (kind: CauseKind) => boolean;
}

function cureMarks({ costs, session, billing }: Case): Cure | undefined {
  const { store, host } = session;
  const stripping = costs.lastSent?.unsteady.some(({ source }) => source === 'block' || source === 'tail');
  // Where SillyTavern's server cannot mark a Claude request, Winnow's marks are the only ones.
  const needed =
    billing.rule === 'breakpoint' ? stripping : billing.rule === 'claude' && billing.obstacle && !billing.serverSetting;
  if (!billing.refused && !needed) return undefined;
  const why = t`This model reads its cache only up to a mark. Without one, stripping and recall make each request several times dearer.`;
  const cure = (text: string, label: string, run: () => unknown): Cure => ({
    id: 'marks',
    text: `${why} ${text}`,
    action: { label, run },
  });
  if (billing.obstacle === 'post_processing') {
    return cure(t`Prompt post-processing removes Winnow's marks.`, t`Switch post-processing off`, () =>
      host.endPostProcessing(),
    );
  }
  if (!billing.field) {
    const stop = (): void =>
      store.changeSettings((settings) => {
        settings.content_stripping.apply_to_prompt = false;
        store.options(session.chat).recall.enabled = false;
      });
    return cure(
      t`Winnow sets marks only for OpenAI, Azure and OpenRouter, so connect through one of those if you can.`,
      t`Send old blocks, and recall nothing`,
      stop,
    );
  }
  const { cache } = store.options(session.chat);
  if (!billing.refused && cache.breakpoints) return undefined;
  const resume = (): void => {
    forgetRefusal(store, billing.connection);
    store.changeOptions(session.chat, (options) => (options.cache.breakpoints = true));
  };
  return cure(
    billing.refused ? t`The provider refused a mark on this connection, so marks are off.` : t`Marks are switched off.`,
    t`Set marks again`,
    resume,
  );
}

function cureLore({ session, isStanding }: Case): Cure | undefined {
  const { store } = session;
  const { cache } = session.options();
  if (!isStanding('lore')) return undefined;
  if (cache.steady_lore) {
    return {
      id: 'lore',
      text: t`Lore still changes the top of the request: its entries use timing, chance or groups, or World Info's budget is too small to hold them.`,
    };
  }
  return {
    id: 'lore',
    text: t`Keyword lore keeps changing the top of the request, so the whole chat is billed anew. Steady lore leaves each entry where it first came in, until the next compaction, or until old messages are left out.`,
    action: {
      label: t`Keep lore steady`,
      run: () => store.changeOptions(session.chat, (options) => (options.cache.steady_lore = true)),
    },
  };
}

function cureLoreScan({ costs, session: { chat, store } }: Case): Cure | undefined {
  const { injection } = store.state(chat);
  const { keys, tokens } = costs.keptOnByMemory;
  const entries = keys.length;
  if (entries === 0 || !injection.scan) return undefined;
  return {
    id: 'scan',
    text: t`World Info scans the memory, which keeps lore switched on in every request (entries: ${entries}, about ${tokens} tokens).`,
    action: {
      label: t`Stop scanning the memory`,
      run: () => store.saveState(chat, { injection: { ...injection, scan: false } }),
    },
  };
}

function cureDepths({ costs, session }: Case): Cure[] {
  const places = [
    ...session.host.injectedInChat(),
    ...(costs.lastSent?.unsteady ?? []).filter(({ source }) => source === 'lore' || source === 'memory'),
  ];
  const deep = places.filter(({ depth }) => depth > HARMLESS_DEPTH).sort((a, b) => b.depth - a.depth);
  const note = deep.find(({ source }) => source === 'note');
  const other = deep.find(({ source }) => source !== 'note');
  const cures: (Cure | undefined)[] = [
    note && {
      id: 'note',
      text: t`The author's note at depth ${note.depth} moves with every turn, so all that follows it is billed anew.`,
      action: {
        label: t`Move the note to depth ${HARMLESS_DEPTH}`,
        run: () => session.host.setNoteDepth(HARMLESS_DEPTH),
      },
    },
    other && {
      id: 'depth',
      text: t`A text at depth ${other.depth} (lore, the memory, a character's note or a prompt) moves with every turn, so all that follows it is billed anew. Depth 1, or a place above the chat, costs less.`,
    },
  ];
  return cures.filter((cure) => cure !== undefined);
}

function cureMacro({ costs, isStanding }: Case): Cure | undefined {
  const macro = costs.lastSent?.macro;
  if (!macro || !isStanding('macro')) return undefined;
  return {
    id: 'macro',
    text: t`The macro ${macro} changes the top of the request. Remove it, or move its text to an author's note at depth 1.`,
  };
}

function cureKeepLatest({ session, isStanding }: Case): Cure | undefined {
  const pattern = session.patterns().find((each) => keepLatest(each) > 1);
  if (!pattern || !isStanding('keep_latest')) return undefined;
  return {
    id: 'keep_latest',
    text: t`The pattern "${pattern.name}" keeps ${keepLatest(pattern)} copies, so each turn changes an older reply. Keeping 1 costs least.`,
  };
}

function cureClaude({ costs, session, billing }: Case): Cure | undefined {
  if (billing.rule !== 'claude' || (billing.field && !billing.refused)) return undefined;
  if (billing.serverSetting === 'enableSystemPromptCache') {
    return {
      id: 'claude',
      text: t`Claude caches nothing on NanoGPT unless SillyTavern's config.yaml says so, and Winnow cannot read that file. Set these lines and restart SillyTavern:`,
      code: 'claude:\n  enableSystemPromptCache: true',
    };
  }
  if (!billing.serverSetting) return undefined;
  const depth = claudeDepthFor(costs.lastSent?.unsteady ?? []);
  const adopt = (): void => session.store.changeOptions(session.chat, ({ cache }) => (cache.claude_depth = depth));
  return {
    id: 'claude',
    text: t`Claude caches nothing unless SillyTavern's config.yaml says so, and Winnow cannot read that file. These prices assume a depth of ${billing.claudeDepth}. For this chat, set these lines and restart SillyTavern:`,
    code: `claude:\n  cachingAtDepth: ${depth}`,
    action: depth === billing.claudeDepth ? undefined : { label: t`I have set this`, run: adopt },
  };
}

/** The most telling first. Without a cache, only what makes the request longer matters. */
export function curesFor(costs: Costs): Cure[] {
  const { session } = costs;
  const { steady_lore } = session.options().cache;
  // What lore did before it was made steady says nothing of what it does now.
  const recent = costs.changes
    .slice(-STANDING.requests)
    .filter(({ cause, steadyLore }) => cause?.kind !== 'lore' || steadyLore === steady_lore);
  const isStanding = (kind: CauseKind): boolean =>
    recent.filter(({ cause }) => cause?.kind === kind).length >= STANDING.times;
  const found = { costs, session, billing: billingOf(session), isStanding };
  const cures =
    found.billing.rule === 'none'
      ? [cureLoreScan]
      : [cureMarks, cureLore, cureMacro, cureLoreScan, cureDepths, cureKeepLatest, cureClaude];
  return cures.flatMap((cure) => cure(found) ?? []);
}

/** Offers one cure that the user has not heard of, once for each character or connection. */
export function offerCure(costs: Costs): void {
  const { session } = costs;
  const { connection, obstacle } = billingOf(session);
  for (const { id, text, action } of curesFor(costs)) {
    // Marks that the user switched off, or that were refused, need no second notice.
    if (!action || !OFFERED.includes(id) || (id === 'marks' && !obstacle)) continue;
    if (!session.store.isFirstTime(`${id}:${id === 'marks' ? connection : session.chat.owner}`)) continue;
    session.host.offer(text, action.label, () => void session.attempt(action.run));
    return;
  }
}
