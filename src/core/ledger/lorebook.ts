// The ledger as a lorebook: one entry for each subject, beside whatever else the book holds.
import { hashText } from '../hash';
import { defuseMacros } from '../macros';
import { fieldKey } from '../status/field';
import { isRecord } from '../stored/repair';
import { absentFromAny, type Company } from '../story/audience';
import { bySubject, type PlacedLine } from './fold';
import { subjectText } from './injection';
import type { SubjectNames } from './names';

/** A lorebook's entries by their numbers, as SillyTavern stores them. */
export type BookEntries = Record<string, Record<string, unknown>>;

/** The fields of an entry that Winnow writes. The others, such as its position, are the user's to change. */
interface SubjectEntry {
  key: string[];
  comment: string;
  content: string;
  characterFilter: { isExclude: boolean; names: string[]; tags: string[] };
}

/** An entry of Winnow's has this under `winnow`. */
interface EntryStamp {
  /** The character or group whose story it is from. */
  owner: string;
  subject: string;
  /** Of what Winnow wrote. Another hash now means that the user has edited the entry. */
  hash: string;
}

/** SillyTavern's editor adds an empty filter to an entry, or takes one away, and neither is an edit. */
function hashOf({ key, comment, content, characterFilter }: Partial<Record<keyof SubjectEntry, unknown>>): string {
  const { names, isExclude } = isRecord(characterFilter) ? characterFilter : {};
  return hashText(JSON.stringify([key, comment, content, names ?? [], isExclude ?? false]));
}

/** An entry goes to a member whole or not at all, so it is limited to those who know all of its lines. */
export function subjectEntries(
  lines: readonly PlacedLine[],
  names: SubjectNames,
  company: Company | undefined,
): SubjectEntry[] {
  return bySubject(lines).flatMap(({ subject, lines: own }) => {
    const absent = absentFromAny(own.map((line) => line.absent));
    const knowing = absent.length > 0 ? (company?.members ?? []).filter(({ avatar }) => !absent.includes(avatar)) : [];
    // To SillyTavern, a filter with no names lets everyone in.
    if (absent.length > 0 && knowing.length === 0) return [];
    return {
      key: [subject, ...names.others(subject)].map(defuseMacros),
      comment: subject,
      // A content that opens with "@@" would be an instruction to World Info.
      content: defuseMacros(`[${subjectText(subject, own)}]`),
      characterFilter: {
        isExclude: false,
        names: knowing.map(({ avatar }) => avatar.replace(/\.[^.]+$/, '')),
        tags: [],
      },
    };
  });
}

/**
 * The book with this story's entries brought up to date. One that the user has edited stays as it is.
 * @param blank A new entry, with SillyTavern's defaults.
 */
export function withSubjects(
  book: BookEntries,
  wanted: readonly SubjectEntry[],
  owner: string,
  blank: object,
): { entries: BookEntries; kept: string[] } {
  const due = new Map(wanted.map((entry) => [fieldKey(entry.comment), entry]));
  const stamped = (entry: SubjectEntry): object => {
    const winnow: EntryStamp = { owner, subject: fieldKey(entry.comment), hash: hashOf(entry) };
    return { ...entry, winnow };
  };
  const entries: BookEntries = {};
  const kept: string[] = [];
  for (const [uid, entry] of Object.entries(book)) {
    const stamp: Partial<EntryStamp> = isRecord(entry.winnow) ? entry.winnow : {};
    const subject = stamp.owner === owner ? stamp.subject : undefined;
    const fresh = subject === undefined ? undefined : due.get(subject);
    if (subject === undefined) entries[uid] = entry;
    else if (stamp.hash !== hashOf(entry)) {
      entries[uid] = entry;
      kept.push(String(entry.comment));
    } else if (fresh) entries[uid] = { ...entry, ...stamped(fresh) };
    due.delete(subject ?? '');
  }
  let uid = Object.keys(book).reduce((most, key) => Math.max(most, Number(key) || 0), -1);
  for (const entry of due.values()) entries[++uid] = { ...blank, uid, displayIndex: uid, ...stamped(entry) };
  return { entries, kept };
}
