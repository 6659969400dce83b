// The grading half of the ledger's trial: a sheet for each set-up, and the table of its grades.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { findPassages } from '../src/app/recall';
import { previewPlan } from '../src/app/request/planner';
import { isInHead, tokensOf } from '../src/core/context/injections';
import { hashText } from '../src/core/hash';
import { MEMORY_SETUPS, nameOf, openCampaign, storedRecaps, type Campaign, type MemorySetup } from './ledgerTrial';
import { printTable } from './markdown';
import type { Tokenizer } from './tokenizer';

/** So that a grader can read a file in one go. */
const TURNS_A_FILE = 6;

const turnsOf = ({ turns }: Campaign): Campaign['turns'] => turns.filter(({ kind }) => kind !== 'ordinary');

/** A sheet's name does not tell its set-up. */
const sheetOf = (work: string, setup: MemorySetup): string => join(work, `sheet-${hashText(nameOf(setup)).slice(-4)}`);

/** Writes what each set-up's request holds for each turn, beside what a good reply needs. */
export async function writeSheets(campaign: Campaign, work: string, encode: Tokenizer): Promise<void> {
  for (const setup of MEMORY_SETUPS) {
    const recaps = storedRecaps(work, nameOf(setup));
    if (!recaps) throw new Error(`The recaps of ${nameOf(setup)} are not written yet.`);
    const { app, messages } = openCampaign(campaign, setup, encode, recaps);
    const last = messages.pop();
    const parts: string[] = [];
    for (const [i, { kind, previous, text, evidence, outdated }] of turnsOf(campaign).entries()) {
      if (last) messages.push(previous ? { ...last, mes: previous } : last);
      const recalled = await findPassages(app.recall, await previewPlan(app.planner, text));
      messages.pop();
      const list = (quotes: typeof evidence): string => quotes.map((quote) => `- ${quote.text}`).join('\n');
      const about = [
        `## Turn ${i + 1} (${kind})`,
        previous && `The reply before it: ${previous}`,
        `The turn: ${text}`,
        `What a good reply needs, in the story's own words (not part of the request):\n${list(evidence)}`,
        outdated.length > 0 && `The old state, which no longer holds (not part of the request):\n${list(outdated)}`,
        `What this turn's request holds besides the memory:\n${recalled.text || '(nothing)'}`,
      ];
      parts.push(about.filter(Boolean).join('\n\n'));
    }
    const { injections, ledger } = await previewPlan(app.planner, 'Go on.');
    const head = injections.filter(isInHead);
    const sheet = sheetOf(work, setup);
    mkdirSync(sheet, { recursive: true });
    writeFileSync(join(sheet, 'memory.txt'), head.map(({ text }) => text).join('\n\n'));
    for (let from = 0; from < parts.length; from += TURNS_A_FILE)
      writeFileSync(
        join(sheet, `turns-${String(from + 1).padStart(2, '0')}.txt`),
        parts.slice(from, from + TURNS_A_FILE).join('\n\n'),
      );
    console.log(
      `${sheet}: ${nameOf(setup)}, ${tokensOf(head)} tokens, ${ledger.sent.size} of ${ledger.lines.length} lines`,
    );
  }
}

const Grades = v.record(v.string(), v.picklist(['yes', 'no', 'stale']));

/** Prints the grades that the sheets' folders hold, as `grades.json`. */
export function printGrades(campaign: Campaign, work: string): void {
  const turns = turnsOf(campaign);
  const kinds = [...new Set(turns.map(({ kind }) => kind))];
  const rows = MEMORY_SETUPS.map((setup) => {
    const file = join(sheetOf(work, setup), 'grades.json');
    const grades = existsSync(file) ? v.parse(Grades, JSON.parse(readFileSync(file, 'utf8'))) : {};
    if (turns.some((_, i) => !grades[i + 1])) throw new Error(`${file} does not grade every turn.`);
    const count = (grade: string, kind?: string): string =>
      String(turns.filter((turn, i) => grades[i + 1] === grade && turn.kind === (kind ?? turn.kind)).length);
    return [nameOf(setup), count('yes'), ...kinds.map((kind) => count('yes', kind)), count('stale', 'changed')];
  });
  printTable(['Set-up', `Served, of ${turns.length}`, ...kinds, 'Only the old state'], rows);
}
