// Checks the `prefix` rule against a real engine. A chat is played with the scripted model, and its requests are then
// sent in order to a llama.cpp server, which reports how many tokens of each it had to read.
import { randomUUID } from 'node:crypto';
import { sum } from '../src/core/tokens';
import type { ModelRequest } from '../tests/support/modelWire';
import { playChat, type PlayedChat } from './costChat';
import { withLab } from './lab';
import { loopbackOrigin } from './loopbackOrigin';
import { figure, printTable } from './markdown';
import { READ } from './pricing';
import { isChatTurn, LOCAL_SCENARIO, SETUPS } from './setups';
import { remembering } from './tokenizer';

/** The tokens that the server read for this request. It writes one token. */
async function tokensRead(origin: string, messages: { role: string; content: string }[]): Promise<number> {
  const body = JSON.stringify({ messages, max_tokens: 1, temperature: 0 });
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${origin}/v1/chat/completions`, {
    method: 'POST',
    headers,
    body,
    redirect: 'error',
  }).catch((cause: unknown) => Promise.reject(new Error(`No server answered at ${origin}.`, { cause })));
  if (!response.ok) throw new Error(`The server at ${origin} answered ${response.status}: ${await response.text()}`);
  const { timings } = (await response.json()) as { timings?: { prompt_n: number } };
  if (!timings) throw new Error(`The server at ${origin} reports no timings, so it is not llama.cpp.`);
  return timings.prompt_n;
}

async function replay(origin: string, requests: ModelRequest[]): Promise<{ turns: number; calls: number }> {
  // The server keeps earlier prompts. A start of its own keeps this replay from reading those of another.
  const start = randomUUID().slice(0, 8);
  const read: number[] = [];
  for (const { messages } of requests) {
    const own = messages.map(({ role, content }, i) => ({ role, content: i === 0 ? `${start} ${content}` : content }));
    read.push(await tokensRead(origin, own));
  }
  const turns = sum(read.filter((_, i) => isChatTurn(requests[i])));
  return { turns, calls: sum(read) - turns };
}

/** The tokens of a turn that Winnow expects not to be cached. Its prices with and without a cache differ by the others. */
function estimatedRead({ none, prefix }: NonNullable<PlayedChat['estimates']>): number {
  const [all, billed] = [none.billed - none.recaps, prefix.billed - prefix.recaps];
  return all - (all - billed) / (1 - READ);
}

export async function benchLocal(address: string): Promise<void> {
  const origin = loopbackOrigin(address);
  await tokensRead(origin, [{ role: 'user', content: 'Hello.' }]);
  const { setups, title, context } = LOCAL_SCENARIO;
  const played: PlayedChat[] = [];
  await withLab(async (lab) => {
    const encode = remembering(lab.encode);
    for (const name of setups)
      played.push(await lab.trial(name, (tavern) => playChat(tavern, LOCAL_SCENARIO, SETUPS[name], encode)));
  });
  const rows: string[][] = [];
  let alone: number | undefined;
  for (const [i, { turns, counted, estimates }] of played.entries()) {
    const read = await replay(origin, counted);
    const [forTurn, all] = [read.turns / turns, (read.turns + read.calls) / turns];
    alone ??= all;
    const estimate = estimates && estimatedRead(estimates);
    rows.push([
      SETUPS[setups[i]].title,
      figure(turns),
      `${figure(all)} (${figure(all / alone, 3)})`,
      figure(forTurn),
      estimate === undefined ? '' : `${figure(estimate)} (${figure(estimate / forTurn, 2)})`,
    ]);
  }
  console.log(
    `\n## A local server\n\n${title}, in a context of ${figure(context)}. Tokens that the server read, a turn.`,
  );
  printTable(['Set-up', 'Turns', 'With summary calls', 'Without them', "Winnow's estimate of that"], rows);
}
