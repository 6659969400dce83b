// What secrets cost a group. Winnow runs on the unit tests' host, so this needs no browser.
import { afterReply } from '../src/app/lifecycle';
import { compactNow } from '../src/app/memory/compact';
import type { ChatMessage } from '../src/core/chat/message';
import { applyEdits } from '../src/core/chat/slots';
import { isInHistory } from '../src/core/context/entry';
import type { Plan } from '../src/core/context/plan';
import { unseenEdits } from '../src/core/story/unseen';
import { estimateTokens } from '../src/core/tokens';
import { hashOf, mark, prose } from '../tests/support/prose';
import { recapOf } from '../tests/support/recaps';
import { FakeTavern, range, reply, user } from '../tests/unit/support/fakeHost';
import { figure, printTable } from './markdown';

const LENGTH = 2000;
const SCENE = 60;
const TURNS = 120;
const CONTEXTS = [8192, 32_768];
const MEMBERS = ['Ada', 'Ben', 'Cy', 'Dee'].map((name) => ({ name, avatar: `${name}.png` }));
type Member = (typeof MEMBERS)[number];
type Kind = 'solo' | 'open' | 'secrets';

/** Any of the 15 possible companies, and never that of the scene before. */
function companyAt(index: number): Member[] {
  let set = 15;
  for (let scene = 1; scene <= index / SCENE; scene++) set = 1 + ((set + (hashOf(`scene ${scene} `) % 14)) % 15);
  return MEMBERS.filter((_, i) => set & (1 << i));
}

const speakerAt = (index: number): Member => companyAt(index)[(index >> 1) % companyAt(index).length] as Member;

const messageAt = (index: number): ChatMessage =>
  index % 2 === 0 ? user(prose(mark(index), 200)) : reply(prose(mark(index), 900), { name: speakerAt(index).name });

function add(tavern: FakeTavern, kind: Kind, index: number): void {
  const message = messageAt(index);
  const absent = kind === 'secrets' ? MEMBERS.filter((member) => !companyAt(index).includes(member)) : [];
  for (const member of absent) applyEdits(unseenEdits(message, member, true));
  tavern.messages.push(message);
}

const partsOf = (plan: Plan): string[] => [
  plan.memoryText,
  ...plan.entries.filter(isInHistory).map(({ text }) => text),
];
const tokensOf = (parts: string[]): number => estimateTokens(parts.join('\n'));

interface Run {
  calls: number;
  /** The largest of the members' memories, over its budget. */
  fullest: number;
  /** The messages that a member saw and that are neither sent nor recapped, for the member who has most. */
  forgotten: number;
  /** The share of the tokens sent that the same member's last request began with. */
  cached: number;
  requests: string[];
}

async function run(kind: Kind, context: number): Promise<Run> {
  const tavern = new FakeTavern([], { auto_compact: true, keep_recent_percent: 15, recall: { enabled: false } });
  tavern.context = context;
  tavern.company = kind === 'solo' ? undefined : { members: MEMBERS };
  tavern.model = ({ prompt }) => recapOf(prompt, mark(tavern.requests.length, 0, 'recap'), prompt.length * 0.15);
  const sendAs = ({ avatar }: Member): Promise<Plan> => {
    tavern.speaker = kind === 'solo' ? undefined : avatar;
    return tavern.send();
  };
  for (const index of range(0, LENGTH - 1)) add(tavern, kind, index);
  await compactNow(tavern.app.recapper);
  const result = { calls: tavern.requests.length, fullest: 0, forgotten: 0, requests: [] as string[] };
  const last = new Map<Member, string[]>();
  for (const member of MEMBERS) {
    const plan = await sendAs(member);
    const lost = plan.entries.filter(({ state, reason }) => state === 'omitted' && reason !== 'unseen');
    result.fullest = Math.max(result.fullest, estimateTokens(plan.memoryText) / plan.memoryBudget);
    result.forgotten = Math.max(result.forgotten, lost.length);
    last.set(member, partsOf(plan));
  }
  let [cached, sent] = [0, 0];
  for (let index = LENGTH; index < LENGTH + 2 * TURNS; index += 2) {
    add(tavern, kind, index);
    const speaker = speakerAt(index + 1);
    const [parts, before] = [partsOf(await sendAs(speaker)), last.get(speaker) ?? []];
    cached += tokensOf(
      parts.slice(
        0,
        [...parts, undefined].findIndex((part, i) => !part || part !== before[i]),
      ),
    );
    sent += tokensOf(parts);
    last.set(speaker, parts);
    result.requests.push(parts.join());
    add(tavern, kind, index + 1);
    await afterReply(tavern.app);
    await tavern.settled();
  }
  return { ...result, cached: cached / sent };
}

export async function benchMembers(): Promise<void> {
  const percent = (share: number): string => `${figure(100 * share)}%`;
  const rows: string[][] = [];
  for (const context of CONTEXTS) {
    const [solo, open, secrets] = [
      await run('solo', context),
      await run('open', context),
      await run('secrets', context),
    ];
    rows.push([
      figure(context),
      `${secrets.calls}, ${open.calls}`,
      figure(secrets.calls / open.calls, 2),
      percent(secrets.fullest),
      figure(secrets.forgotten),
      `${percent(secrets.cached)}, ${percent(open.cached)}`,
      `${open.requests.filter((request, i) => request === solo.requests[i]).length} of ${TURNS}`,
    ]);
  }
  console.log(`
## Groups

Four members, whose company changes every ${SCENE} messages. ${figure(LENGTH)} messages are caught up, and ${TURNS} turns are then played with automatic compaction.
Pairs are with secrets, and without. The last column compares a group with no secrets to the same chat with no group.`);
  printTable(
    ['Context', 'Calls', 'Ratio', 'Fullest memory, of its budget', 'Forgotten', 'Cached prefix', 'Same request'],
    rows,
  );
}
