import * as v from 'valibot';
import { t } from '../i18n';
import { shortened } from '../shortened';
import { newerFileError, parseJson } from '../stored/jsonFile';
import { isRecord } from '../stored/repair';
import { PatternSchema } from '../stored/pattern';
import {
  createPattern,
  draftError,
  keepLatest,
  LIMITS,
  regexKey,
  ruleKey,
  type Pattern,
  type PatternDraft,
} from './pattern';
import {
  arePair,
  convertScript,
  formerPattern,
  RegexScriptSchema,
  type Conversion,
  type RegexScript,
} from './regexScripts';
import { addToList } from './scopes';

const FORMAT = 'winnow-patterns';
const VERSION = 2;
export const MAX_IMPORT_ENTRIES = 2000;

/** An engine's error quotes the whole regex, or all of its flags. */
const LONGEST_REASON = 360;
/** Other tools keep their scripts up to four objects deep. */
const DEEPEST_CONTAINER = 6;
/** Authors list the two halves of a pair near each other. */
const PAIR_DISTANCE = 10;

/** Something to tell the user about one entry. */
export interface Remark {
  name: string;
  reason: string;
}

export interface Import {
  /** The list with the entries in it. */
  list: Pattern[];
  /** One for each entry that is new in it, or has changed a pattern that was there. */
  added: Pattern[];
  skipped: Remark[];
  /** How imported entries differ from their originals. */
  notes: Remark[];
  /** Patterns that the user may want, made from scripts that were skipped. */
  offers: PatternDraft[];
  /** By an entry's position, the pattern that stands for it in the list, whether added now or before. */
  held: Map<number, PatternDraft>;
}

export function exportPatterns(patterns: readonly Pattern[]): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, patterns }, null, 2);
}

const looksLikeEntry = (value: unknown): boolean => isRecord(value) && ('findRegex' in value || 'pattern' in value);

const isScript = (value: unknown): value is Record<string, unknown> => isRecord(value) && 'findRegex' in value;

/** Every list of scripts in a card, a preset or another tool's settings, each of which has its own place for them. */
function scriptLists(value: unknown, depth = 0): unknown[][] {
  if (typeof value !== 'object' || value === null || depth > DEEPEST_CONTAINER) return [];
  if (Array.isArray(value) && value.some(isScript)) return [value];
  return Object.values(value).flatMap((part) => scriptLists(part, depth + 1));
}

/** A preset often holds the same scripts twice: in SillyTavern's place, and in that of an older tool. */
function scriptsIn(file: unknown): unknown[] {
  const keyOf = (entry: unknown): string =>
    isScript(entry) ? [entry.scriptName, entry.findRegex].filter((part) => typeof part === 'string').join('\n') : '';
  const seen = new Set<string>();
  return scriptLists(file).flatMap((list) => {
    const fresh = list.filter((entry) => !seen.has(keyOf(entry)));
    for (const entry of fresh) seen.add(keyOf(entry));
    return fresh;
  });
}

function entriesOf(file: unknown): unknown[] | undefined {
  if (Array.isArray(file) && (file.length === 0 || file.some(looksLikeEntry))) return file as unknown[];
  if (looksLikeEntry(file)) return [file];
  if (isRecord(file) && (file.format === FORMAT || 'patterns' in file)) {
    if (typeof file.version !== 'object' && Number(file.version) > VERSION) throw newerFileError();
    if (Array.isArray(file.patterns)) return file.patterns as unknown[];
  }
  const scripts = scriptsIn(file);
  return scripts.length > 0 ? scripts : undefined;
}

/** The patterns or Regex scripts in a file of any supported kind. Throws the reason when it holds none. */
export function readEntries(json: string): unknown[] {
  const ifPicture = t`Export the card as JSON, or open its chat and import the installed scripts.`;
  const entries = entriesOf(parseJson(json, ifPicture));
  if (!entries) throw new Error(t`The file holds no patterns and no Regex scripts.`);
  if (entries.length > MAX_IMPORT_ENTRIES) {
    throw new Error(t`The file has ${entries.length} entries; the limit is ${MAX_IMPORT_ENTRIES}.`);
  }
  return entries;
}

interface Read {
  name: string;
  conversion: Conversion;
  script?: RegexScript;
}

function convert(entry: unknown): Omit<Read, 'name'> {
  if (!isRecord(entry) || !looksLikeEntry(entry))
    return { conversion: { reason: t`It is not a pattern or a Regex script.` } };
  const invalid = ([issue]: [v.BaseIssue<unknown>, ...unknown[]]): Omit<Read, 'name'> => ({
    conversion: { reason: t`Its field "${v.getDotPath(issue) ?? ''}" is invalid.` },
  });
  if (isScript(entry)) {
    const script = v.safeParse(RegexScriptSchema, entry);
    return script.success
      ? { conversion: convertScript(script.output), script: script.output }
      : invalid(script.issues);
  }
  const pattern = v.safeParse(PatternSchema, Object.assign({}, entry, { id: '', name: '' }));
  return pattern.success ? { conversion: { draft: pattern.output, notes: [] } } : invalid(pattern.issues);
}

function whyUnusable(draft: PatternDraft): string | undefined {
  // What a byte that is not UTF-8 turns into. Such a pattern would be imported and never match.
  if (draft.pattern.includes('\ufffd'))
    return t`It holds an unreadable character. Save the file as UTF-8 and try again.`;
  return draftError(draft);
}

function nameOf(entry: unknown, index: number): string {
  const name = isRecord(entry) ? (entry.scriptName ?? entry.name) : undefined;
  return typeof name === 'string' && name.trim() ? name.slice(0, LIMITS.nameLength) : t`Entry ${index + 1}`;
}

function readEntry(entry: unknown, index: number): Read {
  const read = { name: nameOf(entry, index), ...convert(entry) };
  const reason = 'draft' in read.conversion ? whyUnusable(read.conversion.draft) : undefined;
  return reason ? { ...read, conversion: { reason } } : read;
}

/** Of drafts with one rule, the one that decided what was removed: switched on, and sparing the least. */
function strongestTwins(reads: readonly Read[]): Set<PatternDraft> {
  const spared = (draft: PatternDraft): number =>
    draft.enabled === false ? Infinity : (draft.min_depth ?? 2 * keepLatest(draft));
  const strongest = new Map<string, PatternDraft>();
  for (const draft of reads.flatMap(({ conversion }) => ('draft' in conversion ? conversion.draft : []))) {
    const twin = strongest.get(ruleKey(draft));
    if (!twin || spared(draft) < spared(twin)) strongest.set(ruleKey(draft), draft);
  }
  return new Set(strongest.values());
}

/** Tells of each script for recent messages, which is never imported, that its other half was. */
function explainPairs(reads: readonly Read[]): void {
  for (const [index, { name, script, conversion }] of reads.entries()) {
    const old = reads
      .slice(Math.max(0, index - PAIR_DISTANCE), index + PAIR_DISTANCE + 1)
      .find((other) => script && other.script && 'draft' in other.conversion && arePair(script, other.script));
    if (!old || !('reason' in conversion) || !('notes' in old.conversion)) continue;
    conversion.reason += ` ${t`It belongs together with "${old.name}", so leave it on in SillyTavern.`}`;
    old.conversion.notes.push(t`It is half of a pair. The other half, "${name}", must stay on in SillyTavern.`);
  }
}

/** Puts a draft in the list, and returns the pattern if that changed anything. */
function addDraft(result: Import, draft: PatternDraft, name: string): Pattern | undefined {
  const pattern = createPattern({ ...draft, name });
  // Up to format 2 a script's depth became a number of copies to keep, in one pattern for each role.
  const isFormer = (other: Pattern): boolean =>
    other.name === name && other.min_depth === undefined && regexKey(other) === regexKey(pattern);
  const former = pattern.min_depth ? result.list.find(isFormer) : undefined;
  if (former) {
    const renewed = { ...pattern, id: former.id, enabled: former.enabled || pattern.enabled };
    result.list = result.list.flatMap((other) => (other === former ? renewed : isFormer(other) ? [] : other));
    result.notes.push({ name, reason: t`The list had it, and it now spares messages by their depth.` });
    return renewed;
  }
  const outcome = addToList(result.list, pattern);
  if (outcome === 'switched on') result.notes.push({ name, reason: t`The list had it unticked, and it is now on.` });
  return outcome === 'present' ? undefined : pattern;
}

/** What the entries would add to a list, and why the others would not. Each entry is either added or skipped. */
export function importEntries(entries: readonly unknown[], existing: readonly Pattern[]): Import {
  const result: Import = { list: [...existing], added: [], skipped: [], notes: [], offers: [], held: new Map() };
  const reads = entries.map(readEntry);
  explainPairs(reads);
  const strongest = strongestTwins(reads);
  const listed = new Set(existing.map(regexKey));
  const already = t`It is already in this list.`;
  reads.forEach(({ name, conversion, script }, index) => {
    if ('reason' in conversion) {
      const former = conversion.offer ?? (script && formerPattern(script));
      const isListed = former !== undefined && listed.has(regexKey(former));
      result.skipped.push({ name, reason: isListed ? already : shortened(conversion.reason, LONGEST_REASON) });
      if (conversion.offer && !isListed) result.offers.push({ ...conversion.offer, name });
      return;
    }
    result.held.set(index, conversion.draft);
    const added = strongest.has(conversion.draft) && addDraft(result, conversion.draft, name);
    if (!added) result.skipped.push({ name, reason: already });
    else {
      result.added.push(added);
      result.notes.push(...conversion.notes.map((reason) => ({ name, reason })));
    }
  });
  return result;
}
