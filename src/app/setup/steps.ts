// The steps that apply to the open chat. This reads the whole chat, so it runs only when the user opens the set-up.
import { TOOL_NAMES } from '../../core/arrival/summary';
import type { Plan } from '../../core/context/plan';
import { t } from '../../core/i18n';
import { MUCH_HIDDEN } from '../../core/memory/barred';
import { adopt, adoptable } from '../arrival/adopt';
import { tellOfDoubles } from '../arrival/doubles';
import { countHidden, describeAdoption, includeHidden } from '../arrival/offers';
import { acceptFindings, scopeForFindings } from '../blocks/accept';
import { findBlocks } from '../blocks/find';
import { curesFor } from '../cost/cures';
import { assertOpen } from '../kernel/store';
import { isCompactionDue } from '../memory/due';
import { estimateRecaps } from '../memory/estimate';
import type { Recapper } from '../memory/recapper';
import { compaction } from '../memory/tasks';
import { nextCutoff, Work } from '../memory/work';
import { previewPlan } from '../request/planner';
import type { ChatFeatures, Winnow } from '../winnow';
import { refusedSteps } from './answers';
import type { SetupStep } from './step';

/** Whether automatic compaction, if it were on, would write recaps now. */
export const wouldCompact = (recapper: Recapper, plan: Plan): boolean =>
  isCompactionDue(recapper, new Work(recapper.session, nextCutoff(recapper.session)), plan);

async function adoptSteps({ session }: ChatFeatures): Promise<SetupStep[]> {
  const [best] = await adoptable(session);
  if (!best?.fits) return [];
  const tool = TOOL_NAMES[best.tool];
  const run = async (): Promise<string> => {
    const { text } = describeAdoption(session, await adopt(session, best.tool));
    await tellOfDoubles(session);
    return `${text} ${t`To undo this, delete their chapters in the Story tab.`}`;
  };
  const details = [
    t`This chat has summaries by ${tool} (${best.count}). Winnow can adopt them as its memory, with no model call.`,
  ];
  return [{ id: 'adopt', title: t`Adopt the summaries`, details, ticked: true, run }];
}

/** Never ticked at first: a message may have been hidden to keep it from the model. */
function hiddenSteps({ session, arrival }: ChatFeatures): SetupStep[] {
  const { include_hidden, hidden_answered } = session.state();
  const hidden = countHidden(session);
  if (include_hidden || hidden_answered || hidden < MUCH_HIDDEN) return [];
  const run = async (): Promise<string> => {
    await includeHidden(arrival, true);
    return t`Hidden messages of this chat are recapped and recalled. To undo this, untick "Recap and recall hidden messages" in the Story tab.`;
  };
  const details = [
    t`${hidden} messages of this chat are hidden. Tick this if they are history that was put away. They stay hidden.`,
  ];
  return [{ id: 'hidden', title: t`Recap and recall hidden messages`, details, ticked: false, run }];
}

async function blockSteps(app: Winnow): Promise<SetupStep[]> {
  const found = (await findBlocks(app)).filter(({ selected, coveredBy }) => selected && !coveredBy);
  return found.map((finding) => ({
    id: 'blocks',
    title: t`Strip old copies of "${finding.name}"`,
    details: [],
    ticked: true,
    finding,
    run() {
      const { level, text } = acceptFindings(app, scopeForFindings(app), [finding]);
      if (level === 'warning') return text;
      return t`Old copies of "${finding.name}" are no longer sent. To undo this, untick it under "Manage patterns" in Winnow's drawer.`;
    },
  }));
}

async function callsNow({ recapper, planner }: ChatFeatures, mayAdopt: boolean): Promise<string> {
  const stretches = wouldCompact(recapper, await previewPlan(planner)) ? compaction(recapper).stretches() : [];
  if (stretches.length === 0) return t`No call is made now. Later there is about one for each scene.`;
  const { cost, unread } = await estimateRecaps(recapper, stretches);
  const fewer = mayAdopt ? [t`Adopted summaries save their share of that.`] : [];
  return [t`It starts now.`, cost, ...fewer, ...unread].join(' ');
}

/** Says for which chats a change to the settings in force counts. */
function reachOfOptions({ session: { store, chat } }: ChatFeatures): string {
  const profile = store.profileName(chat);
  if (profile !== '') return t`This counts for every chat with the profile "${profile}".`;
  return Object.keys(store.settings().profiles).length > 0
    ? t`This counts for every chat that has no profile.`
    : t`This switches it on in all your chats.`;
}

async function compactionSteps(open: ChatFeatures, mayAdopt: boolean): Promise<SetupStep[]> {
  const { store, chat } = open.session;
  const { auto_compact, keep_recent_messages: recent } = store.options(chat);
  if (auto_compact || !store.state(chat).injection.enabled) return [];
  const details = [
    t`When the chat grows long, the model recaps its older scenes, and the recaps are sent in their place. That makes room and costs less, but the model loses their exact words until a turn recalls them. At least the newest ${recent} messages stay word for word.`,
    `${await callsNow(open, mayAdopt)} ${reachOfOptions(open)}`,
  ];
  const run = (): string => {
    store.changeOptions(chat, (options) => (options.auto_compact = true));
    return t`Winnow now compacts automatically. To undo this, untick "Compact automatically" in Winnow's drawer.`;
  };
  return [{ id: 'auto_compact', title: t`Compact automatically (calls the model)`, details, ticked: true, run }];
}

async function cureSteps({ session, costs }: ChatFeatures): Promise<SetupStep[]> {
  return curesFor(costs, await session.host.lorebookEntries()).flatMap(({ id, text, action, offer }) => {
    if (!action || !offer) return [];
    return { id, title: action.label, details: [text], ticked: offer.ticked, run: action.run };
  });
}

/** In the order in which they are to be done. One that the user refused for this character is not ticked. */
export async function findSteps(app: Winnow): Promise<SetupStep[]> {
  const open = app.requireOpen();
  const { session } = open;
  const [adopting, blocks, cures] = await Promise.all([adoptSteps(open), blockSteps(app), cureSteps(open)]);
  const compacting = await compactionSteps(open, adopting.length > 0);
  assertOpen(session.chat);
  const refused = refusedSteps(session);
  return [...adopting, ...hiddenSteps(open), ...blocks, ...compacting, ...cures].map((step) => ({
    ...step,
    ticked: step.ticked && !refused.includes(step.id),
  }));
}
