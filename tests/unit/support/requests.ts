import { loreScanned } from '../../../src/app/cost/lore';
import { turnLeaves, type Outbound } from '../../../src/app/cost/turns';
import { requestBuilt } from '../../../src/app/send/check';
import { loreChosen } from '../../../src/app/send/send';
import { isInHistory, type Entry } from '../../../src/core/context/entry';
import type { Injected } from '../../../src/core/context/injections';
import { LORE_PLACE, type LoreEntry } from '../../../src/core/cost/steadyLore';
import { estimateTokens, sum } from '../../../src/core/tokens';
import { line, reply, user, type FakeTavern } from './fakeHost';

export const tokens = (count: number): string => 'word'.repeat(count);

export interface HostWays {
  /** Text that the host adds, of which its settings say nothing. */
  unseen?: string;
  /** Tokens that it keeps back without sending them. */
  keptBack?: number;
  losesInjections?: boolean;
  /** An entry is on when it is constant, or its key is in the last two messages or the scanned memory. */
  lorebook?: LoreEntry[];
  loreBudget?: number;
}

async function chooseLore(tavern: FakeTavern, { lorebook = [], loreBudget = 1000 }: HostWays): Promise<LoreEntry[]> {
  const scanned = [
    ...tavern.messages.slice(-2).map(({ mes }) => mes),
    ...tavern.injections.filter(({ place }) => place.scan).map(({ text }) => text),
  ];
  const active = lorebook.filter(
    ({ constant, key = [] }) => constant || key.some((word) => scanned.join().includes(word)),
  );
  if (lorebook.length === 0) return [];
  const sent = (await loreScanned(tavern.app.costs, { all: lorebook, active, budget: loreBudget })) ?? active;
  await loreChosen(
    tavern.app.sender,
    sent.map(({ content }) => content),
  );
  return sent;
}

/** Builds the request as SillyTavern would: its own text and the injections first, then the newest messages that fit. */
export async function build(tavern: FakeTavern, ways: HostWays = {}) {
  await tavern.send();
  const lore = await chooseLore(tavern, ways);
  const { plan } = tavern.app.sender.sending!;
  const injected = ways.losesInjections ? [] : plan.injections;
  const texts: { text: string; depth?: number; role?: string }[] = [
    ...lore.map(({ content, position, depth, role }) => ({
      text: content,
      role: role === 1 ? 'user' : 'system',
      depth: position === LORE_PLACE.atDepth ? depth : undefined,
    })),
    { text: tavern.card + (ways.unseen ?? ''), depth: undefined },
    ...injected.map(({ text, place }) => ({
      text,
      role: place.role,
      depth: place.position === 1 ? place.depth : undefined,
    })),
    ...(tavern.noteDepth === undefined ? [] : [{ text: 'A note.', depth: tavern.noteDepth }]),
  ];
  const around = sum(texts.map(({ text }) => estimateTokens(text)));
  const history = plan.entries.filter(isInHistory);
  const size = (entries: Entry[]) => around + sum(entries.map(({ text }) => estimateTokens(text)));
  let dropped = 0;
  while (dropped < history.length && size(history.slice(dropped)) + (ways.keptBack ?? 0) > tavern.context) dropped++;
  const arrived = history.slice(dropped);
  const at = (depth?: number): Outbound[] =>
    texts.filter((each) => each.depth === depth).map(({ text, role = 'system' }) => ({ role, text }));
  const messages = [
    ...at(undefined),
    ...arrived.flatMap(({ message, text }, i) => [
      ...at(arrived.length - i),
      { role: message.is_user ? 'user' : 'assistant', text },
    ]),
    ...at(0),
  ];
  const added: Injected[] = [];
  const checked = requestBuilt(tavern.app.sender, () => ({
    text: messages.map(({ text }) => text).join('\n'),
    dropped,
    expected: [tavern.card],
    parts: tavern.host.restParts(false),
    add: (missing) => added.push(...missing),
    tokensAround: async () => around,
  }));
  const marks = turnLeaves(tavern.app.costs, checked!, messages);
  await tavern.app.costs.pricing;
  return { plan, dropped, added, messages, marks, size: size(arrived) };
}

/** Sends, and adds the reply and the user's next message, which ends with `said`. */
export async function playTurn(tavern: FakeTavern, ways: HostWays = {}, said = '') {
  const built = await build(tavern, ways);
  const n = tavern.messages.length;
  tavern.messages.push(reply(`${line(n)}\n\n[HP: ${n}]`), user(line(n + 1) + said));
  return built;
}
