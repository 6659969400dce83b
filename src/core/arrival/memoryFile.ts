// Reads what `/recap-export` writes.
import * as v from 'valibot';
import { t } from '../i18n';
import { EXPORT_FORMAT, EXPORT_VERSION } from '../memory/export';
import { factText } from '../memory/facts';
import type { Fact } from '../stored/chatState';
import { AudienceSchema } from '../stored/audience';
import { newerFileError, parseJson } from '../stored/jsonFile';
import { checkedLine } from '../ledger/typed';
import { LedgerEditsSchema, NO_LEDGER_EDITS, type LedgerEdits } from '../stored/ledger';
import { LedgerLineSchema, type Level } from '../stored/recaps';
import { isRecord } from '../stored/repair';
import type { Carried } from './prologue';

/** A chat of 100,000 messages has fewer. Every chapter is checked at every send, so many more would slow the page. */
const MOST_RECAPS = 5000;
/** In characters: more than the whole memory of most contexts. */
const LONGEST_RECAP = 200_000;

const position = v.pipe(v.number(), v.integer());
const words = v.nullish(v.string());

const Exported = v.pipe(
  v.object({
    from: position,
    to: position,
    text: v.string(),
    valid: v.optional(v.boolean(), true),
    title: words,
    when: words,
    place: words,
    doubt: words,
    unseen: v.optional(v.array(v.string())),
    parts: v.optional(v.array(v.object({ level: v.picklist(['chapter', 'section']), from: position, to: position }))),
    lines: v.optional(v.array(LedgerLineSchema)),
    struck: v.optional(v.array(v.string())),
  }),
  v.check(({ from, to }) => from <= to),
);

/** Each version only adds optional keys to the last. */
const MemoryFile = v.object({
  version: v.pipe(v.number(), v.integer(), v.minValue(1)),
  chapters: v.array(Exported),
  sections: v.optional(v.array(Exported), []),
  longTerm: v.nullish(Exported),
  laterLongTerms: v.optional(v.array(Exported), []),
  facts: v.optional(v.array(v.object({ text: v.string(), audience: v.optional(AudienceSchema) })), []),
  ledger: v.optional(LedgerEditsSchema, NO_LEDGER_EDITS),
});

function carriedOf(
  level: Level,
  { when, title, place, doubt, unseen, ...recap }: v.InferOutput<typeof Exported>,
): Carried {
  // A span is written "Day 3 to Day 5". With more than one "to" in it, its middle cannot be told.
  const ends = when?.split(' to ') ?? [];
  const [since, until] = ends.length === 2 ? ends : [when ?? undefined];
  return {
    ...recap,
    level,
    audience: unseen && { without: unseen },
    since,
    until: until ?? since,
    title: title ?? undefined,
    place: place ?? undefined,
    doubt: doubt ?? undefined,
  };
}

/** The recaps and facts of an export. Throws the reason when the text is not a whole one. */
export function readMemoryFile(text: string): {
  recaps: Carried[];
  ledger: LedgerEdits;
  facts: Pick<Fact, 'text' | 'audience'>[];
} {
  if (/^\s*# /.test(text)) throw new Error(t`This is Markdown, which is only for reading. Export the memory as JSON.`);
  const data = parseJson(text);
  if (!isRecord(data) || data.format !== EXPORT_FORMAT)
    throw new Error(t`This is not a Winnow memory export. /recap-export makes one.`);
  if (typeof data.version === 'number' && data.version > EXPORT_VERSION) throw newerFileError();
  if ([data.chapters, data.sections, data.laterLongTerms].flat().length > MOST_RECAPS)
    throw new Error(t`This memory export is too large: the limit is ${MOST_RECAPS} recaps.`);
  const result = v.safeParse(MemoryFile, data, { abortEarly: true });
  if (!result.success)
    throw new Error(t`This memory export is damaged: "${v.getDotPath(result.issues[0]) ?? ''}" is missing or invalid.`);
  const { chapters, sections, longTerm, laterLongTerms, facts, ledger } = result.output;
  const recaps = [
    ...chapters.map((recap) => carriedOf('chapter', recap)),
    ...sections.map((recap) => carriedOf('section', recap)),
    ...[longTerm ?? [], laterLongTerms].flat().map((recap) => carriedOf('long_term', recap)),
  ];
  if (recaps.some((recap) => recap.text.length > LONGEST_RECAP))
    throw new Error(t`This memory export is too large: the limit for one recap is ${LONGEST_RECAP} characters.`);
  for (const { subject, topic, value } of [...recaps.flatMap(({ lines = [] }) => lines), ...ledger.own_lines])
    checkedLine({ subject, topic }, value);
  return { recaps, ledger, facts: facts.map((fact) => ({ ...fact, text: factText(fact.text) })) };
}
