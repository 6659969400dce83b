// Judges the ledger by its effect, on a campaign that the caller supplies. Language models outside the project write the
// recaps and grade the requests, through files in a work folder. docs/benchmarks.md has their instructions.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { compactNow } from '../src/app/memory/compact';
import { hashText } from '../src/core/hash';
import type { Recaps } from '../src/core/stored/recaps';
import { FakeTavern } from '../tests/unit/support/fakeHost';
import type { Tokenizer } from './tokenizer';

const Quotes = v.array(v.object({ text: v.string() }));
const CampaignSchema = v.object({
  messages: v.array(v.object({ name: v.string(), mes: v.string(), is_user: v.boolean() })),
  turns: v.array(
    v.object({
      kind: v.string(),
      previous: v.nullish(v.string()),
      text: v.string(),
      evidence: Quotes,
      outdated: Quotes,
    }),
  ),
});
export type Campaign = v.InferOutput<typeof CampaignSchema>;

export const readCampaign = (folder: string): Campaign =>
  v.parse(v.tuple([CampaignSchema]), JSON.parse(readFileSync(join(folder, 'campaign.json'), 'utf8')))[0];

export interface MemorySetup {
  tokens: number;
  ledger: boolean;
}

export const MEMORY_SETUPS: MemorySetup[] = [2000, 800].flatMap((tokens) =>
  [true, false].map((ledger) => ({ tokens, ledger })),
);
export const nameOf = ({ tokens, ledger }: MemorySetup): string => `${tokens}-${ledger ? 'ledger' : 'recaps'}`;

/** Winnow on a host made of plain objects, with the campaign open. */
export function openCampaign(
  { messages }: Campaign,
  setup: MemorySetup,
  encode: Tokenizer,
  recaps?: Recaps,
): FakeTavern {
  const options = { ledger: { enabled: setup.ledger }, context_budget: { max_prompt_tokens: setup.tokens } };
  const tavern = new FakeTavern(messages, options, { global_patterns: [] });
  tavern.context = 32_000;
  const user = messages.find(({ is_user }) => is_user)?.name ?? '';
  tavern.cast = { user, persona: '', characters: [{ name: messages[0]?.name ?? '', description: '' }] };
  tavern.host.countTokens = async (text) => encode(text).length;
  tavern.reload();
  if (recaps) tavern.app.store.changeState(tavern.chat, recaps);
  return tavern;
}

export const storedRecaps = (work: string, name: string): Recaps | undefined =>
  existsSync(join(work, `${name}.json`))
    ? (JSON.parse(readFileSync(join(work, `${name}.json`), 'utf8')) as Recaps)
    : undefined;

/**
 * Compacts with the replies that the folder has, and stores the recaps under `name`. At the first call that has no
 * reply it stops, writes that prompt, and resolves to its file.
 */
async function compactByFiles(tavern: FakeTavern, work: string, name: string): Promise<string | undefined> {
  const waiting = new Promise<string>((resolve) => {
    tavern.model = ({ prompt }) => {
      const call = join(work, 'calls', hashText(prompt));
      if (existsSync(`${call}.reply.txt`)) return readFileSync(`${call}.reply.txt`, 'utf8');
      writeFileSync(`${call}.prompt.txt`, prompt);
      resolve(call);
      return new Promise(() => undefined);
    };
  });
  const call = await Promise.race([waiting, compactNow(tavern.app.recapper)]);
  if (typeof call === 'string') return call;
  const { chapters, merged, failures } = tavern.app.requireSession().state();
  if (failures[0])
    throw new Error(`A reply for messages ${failures[0].from} to ${failures[0].to} was refused: ${failures[0].error}`);
  writeFileSync(join(work, `${name}.json`), JSON.stringify({ chapters, merged }));
  return undefined;
}

/** Prints the calls that wait for a reply. The chapters are written once, and each set-up merges them to its own budget. */
export async function relayCalls(campaign: Campaign, work: string, encode: Tokenizer): Promise<void> {
  mkdirSync(join(work, 'calls'), { recursive: true });
  const waiting = new Set<string | undefined>();
  for (const setup of MEMORY_SETUPS) {
    if (storedRecaps(work, nameOf(setup))) continue;
    const written = MEMORY_SETUPS.map((other) => storedRecaps(work, nameOf(other))).find(Boolean);
    const tavern = openCampaign(campaign, setup, encode, written && { chapters: written.chapters, merged: [] });
    const call = await compactByFiles(tavern, work, nameOf(setup));
    if (call) waiting.add(call);
    if (call && !written) break;
  }
  for (const call of waiting) console.log(`Read ${call}.prompt.txt and write the reply to ${call}.reply.txt`);
  if (waiting.size === 0) console.log('All recaps are written.');
}
