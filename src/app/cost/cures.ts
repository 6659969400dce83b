// A cure names something that makes this chat's requests dearer than they need be, such as lore that keeps changing
// their start, and says what to do about it.
import { keepLatest } from '../../core/contentStripping/pattern';
import type { CauseKind } from '../../core/cost/causes';
import { canHold, type LoreEntry } from '../../core/cost/steadyLore';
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
  /** `run` returns what it has changed, and how the user can undo that. */
  action?: { label: string; run: () => Promise<string> | string };
  /** Makes the action a step of the set-up. It is `due` once requests have paid for the lack of it. */
  offer?: { ticked: boolean; due: boolean };
}

/** A cause counts as standing when it broke the cache in this many of the last few requests. */
const STANDING = { times: 2, requests: 5 };
/** Just above the newest message, a text that moves costs no more than the reply that loses its block. */
const HARMLESS_DEPTH = 1;

interface Case {
  costs: Costs;
  session: Session;
  billing: Billing;
  isStanding: (kind: CauseKind) => boolean;
  lore: readonly LoreEntry[];
}

function cureMarks({ costs, session, billing }: Case): Cure | undefined {
  const { store, host } = session;
  const stripping = costs.lastSent?.unsteady.some(({ source }) => source === 'block' || source === 'tail');
  // Where SillyTavern's server cannot mark a Claude request, Winnow's marks are the only ones.
  const needed =
    billing.rule === 'breakpoint' ? stripping : billing.rule === 'claude' && billing.obstacle && !billing.serverSetting;
  if (!billing.refused && !needed) return undefined;
  const why = t`This model reads its cache only up to a mark. Without one, stripping and recall make each request several times dearer.`;
  const cure = (text: string, label: string, run: () => string, offer?: Cure['offer']): Cure => ({
    id: 'marks',
    text: `${why} ${text}`,
    action: { label, run },
    offer,
  });
  if (billing.obstacle === 'post_processing') {
    const end = (): string =>
      t`Prompt post-processing is off. To undo this, choose "${host.endPostProcessing()}" for it under SillyTavern's API Connections.`;
    const text = t`Prompt post-processing removes Winnow's marks.`;
    return cure(text, t`Switch post-processing off`, end, { ticked: true, due: costs.lastSent !== undefined });
  }
  if (!billing.field) {
    const stop = (): string => {
      store.changeSettings((settings) => {
        settings.content_stripping.apply_to_prompt = false;
        store.options(session.chat).recall.enabled = false;
      });
      return t`Old blocks are sent, and nothing is recalled. To undo this, switch both on again in Winnow's drawer, under More settings > Status blocks and Recall.`;
    };
    return cure(
      t`Winnow sets marks only for OpenAI, Azure and OpenRouter, so connect through one of those if you can.`,
      t`Send old blocks, and recall nothing`,
      stop,
      // It gives up two features, so the user must tick it.
      { ticked: false, due: true },
    );
  }
  const { cache } = store.options(session.chat);
  if (!billing.refused && cache.breakpoints) return undefined;
  const resume = (): string => {
    forgetRefusal(store, billing.connection);
    store.changeOptions(session.chat, (options) => (options.cache.breakpoints = true));
    return t`Marks are set again. To undo this, untick "Set cache marks" in Winnow's drawer, under More settings > Prompt cache.`;
  };
  return cure(
    billing.refused ? t`The provider refused a mark on this connection, so marks are off.` : t`Marks are switched off.`,
    t`Set marks again`,
    resume,
  );
}

function cureLore({ session, isStanding, lore }: Case): Cure | undefined {
  const { store } = session;
  const { cache } = session.options();
  const due = isStanding('lore');
  if (!due && (cache.steady_lore || !lore.some(canHold))) return undefined;
  if (cache.steady_lore) {
    return {
      id: 'lore',
      text: t`Lore still changes the top of the request: its entries use timing, chance or groups, or World Info's budget is too small to hold them.`,
    };
  }
  return {
    id: 'lore',
    text: t`Each time that keyword lore changes the top of the request, the whole chat is billed anew. Steady lore leaves each entry where it first came in, until the next compaction, or until old messages are left out.`,
    action: {
      label: t`Keep lore steady`,
      run() {
        store.changeOptions(session.chat, (options) => (options.cache.steady_lore = true));
        return t`Lore is kept steady. To undo this, untick "Keep lore steady" in Winnow's drawer, under More settings > Prompt cache.`;
      },
    },
    offer: { ticked: true, due },
  };
}

function cureLoreScan({ costs, session: { chat, store }, lore }: Case): Cure | undefined {
  const { injection } = store.state(chat);
  const { keys, tokens } = costs.keptOnByMemory;
  const due = keys.length > 0;
  const hasKeywords = lore.some(({ constant, disable, key }) => !constant && !disable && key?.length);
  if (!injection.enabled || !injection.scan || !(due || hasKeywords)) return undefined;
  return {
    id: 'scan',
    text: due
      ? t`World Info scans the memory, which keeps lore switched on in every request (entries: ${keys.length}, about ${tokens} tokens).`
      : t`World Info scans Winnow's recaps, so each lore entry that a recap names would be sent in every request. Without that, an entry comes when the messages name it.`,
    action: {
      label: t`Stop scanning the memory`,
      async run() {
        await store.saveState(chat, { injection: { ...store.state(chat).injection, scan: false } });
        return t`World Info no longer scans this chat's memory. To undo this, tick "Let World Info scan it" in Winnow's drawer, under More settings > Memory in this chat.`;
      },
    },
    offer: { ticked: true, due },
  };
}

function cureDepths({ costs, session, isStanding }: Case): Cure[] {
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
      text: t`The author's note at depth ${note.depth} moves with every turn, so all that follows it is billed anew. Nearer the end it costs less, and the model may heed it more.`,
      action: {
        label: t`Move the note to depth ${HARMLESS_DEPTH}`,
        async run() {
          session.host.setNoteDepth(HARMLESS_DEPTH);
          await session.store.saveState(session.chat, { note_depth_before: note.depth });
          return t`This chat's author's note is at depth ${HARMLESS_DEPTH}, and was at ${note.depth}. To undo this, move it back in Winnow's window, under Next request > Cost.`;
        },
      },
      offer: { ticked: true, due: isStanding('depth') },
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
  const adopt = (): string => {
    session.store.changeOptions(session.chat, ({ cache }) => (cache.claude_depth = depth));
    return t`Prices now assume a depth of ${depth}, not ${billing.claudeDepth}. You can change that in Winnow's drawer, under More settings > Prompt cache.`;
  };
  return {
    id: 'claude',
    text: t`Claude caches nothing unless SillyTavern's config.yaml says so, and Winnow cannot read that file. These prices assume a depth of ${billing.claudeDepth}. For this chat, set these lines and restart SillyTavern:`,
    code: `claude:\n  cachingAtDepth: ${depth}`,
    action: depth === billing.claudeDepth ? undefined : { label: t`I have set this`, run: adopt },
  };
}

/**
 * The most telling first. Without a cache, only what makes the request longer matters.
 * @param lore The chat's lorebook entries. With them, the cures for lore are listed before any request has needed one.
 */
export function curesFor(costs: Costs, lore: readonly LoreEntry[] = []): Cure[] {
  const { session } = costs;
  const { steady_lore } = session.options().cache;
  // What lore did before it was made steady says nothing of what it does now.
  const recent = costs.changes
    .slice(-STANDING.requests)
    .filter(({ cause, steadyLore }) => cause?.kind !== 'lore' || steadyLore === steady_lore);
  const isStanding = (kind: CauseKind): boolean =>
    recent.filter(({ cause }) => cause?.kind === kind).length >= STANDING.times;
  const found = { costs, session, billing: billingOf(session), isStanding, lore };
  const cures =
    found.billing.rule === 'none'
      ? [cureLoreScan]
      : [cureMarks, cureLore, cureMacro, cureLoreScan, cureDepths, cureKeepLatest, cureClaude];
  return cures.flatMap((cure) => cure(found) ?? []);
}

/** The way back for an author's note that a cure has moved, for as long as the user leaves it at that depth. */
export function noteMovedBack({ host, store, chat }: Session): Cure['action'] {
  const { note_depth_before: before, asked } = store.state(chat);
  const isMoved = host.injectedInChat().some(({ source, depth }) => source === 'note' && depth === HARMLESS_DEPTH);
  if (before === 0 || !isMoved) return undefined;
  return {
    label: t`Move the note back to depth ${before}`,
    async run() {
      host.setNoteDepth(before);
      await store.saveState(chat, { note_depth_before: 0, asked: [...new Set([...asked, 'note'])] });
      return t`The author's note is back at depth ${before}.`;
    },
  };
}
