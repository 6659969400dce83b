import * as v from 'valibot';
import { t } from '../i18n';
import { newerFileError, parseJson } from '../stored/jsonFile';
import { isRecord } from '../stored/repair';
import { PatternSchema } from '../stored/settings';
import { createPattern, draftError, LIMITS, ruleKey, type Pattern, type PatternDraft } from './pattern';
import { RegexScriptSchema, scriptToDraft } from './regexScripts';

const FORMAT = 'winnow-patterns';
const VERSION = 1;
export const MAX_IMPORT_ENTRIES = 2000;

export interface Skipped {
  name: string;
  reason: string;
}

export interface Import {
  added: Pattern[];
  skipped: Skipped[];
  /** Positions of the entries that the list now holds, whether added now or before. */
  held: number[];
}

export function exportPatterns(patterns: readonly Pattern[]): string {
  return JSON.stringify({ format: FORMAT, version: VERSION, patterns }, null, 2);
}

const looksLikeEntry = (value: unknown): boolean => isRecord(value) && ('findRegex' in value || 'pattern' in value);

function entriesOf(file: unknown): unknown[] | undefined {
  if (Array.isArray(file)) return file.length === 0 || file.some(looksLikeEntry) ? file : undefined;
  if (!isRecord(file)) return undefined;
  if (looksLikeEntry(file)) return [file];
  if ((file.format === FORMAT || 'patterns' in file) && Number(file.version) > VERSION) throw newerFileError();
  // A card keeps its scripts under `data`, a preset at the top.
  const scripts = [file.data, file].map((part) =>
    isRecord(part) && isRecord(part.extensions) ? part.extensions.regex_scripts : undefined,
  );
  return [file.patterns, ...scripts].find((list) => Array.isArray(list));
}

/** The patterns or Regex scripts in a file of any supported kind. Throws the reason when it holds none. */
export function readEntries(json: string): unknown[] {
  const entries = entriesOf(parseJson(json));
  if (!entries) throw new Error(t`The file holds no patterns and no Regex scripts.`);
  if (entries.length > MAX_IMPORT_ENTRIES) {
    throw new Error(t`The file has ${entries.length} entries; the limit is ${MAX_IMPORT_ENTRIES}.`);
  }
  return entries;
}

function toDraft(entry: unknown): PatternDraft | string {
  if (!isRecord(entry) || !looksLikeEntry(entry)) return t`It is not a pattern or a Regex script.`;
  const invalid = (issue: v.BaseIssue<unknown>): string => t`Its field "${v.getDotPath(issue) ?? ''}" is invalid.`;
  if ('findRegex' in entry) {
    const script = v.safeParse(RegexScriptSchema, entry);
    return script.success ? scriptToDraft(script.output) : invalid(script.issues[0]);
  }
  const pattern = v.safeParse(PatternSchema, { ...entry, id: '' });
  return pattern.success ? pattern.output : invalid(pattern.issues[0]);
}

function nameOf(entry: unknown, index: number): string {
  const name = isRecord(entry) ? (entry.scriptName ?? entry.name) : undefined;
  return typeof name === 'string' && name.trim() ? name.slice(0, LIMITS.nameLength) : t`Entry ${index + 1}`;
}

/** What the entries would add to a list, and why the others would not. */
export function importEntries(entries: readonly unknown[], existing: readonly Pattern[]): Import {
  const result: Import = { added: [], skipped: [], held: [] };
  const keys = new Set(existing.map(ruleKey));
  entries.forEach((entry, index) => {
    const name = nameOf(entry, index);
    const draft = toDraft(entry);
    let reason = typeof draft === 'string' ? draft : draftError(draft);
    if (typeof draft !== 'string' && !reason) {
      result.held.push(index);
      if (keys.has(ruleKey(draft))) reason = t`It is already in this list.`;
      else result.added.push(createPattern({ ...draft, name }));
      keys.add(ruleKey(draft));
    }
    if (reason) result.skipped.push({ name, reason });
  });
  return result;
}
