import { TAKEN, type Copy } from './chat';
import { readCells, readPart, type Part } from './parts';
import { hasWords, isSentence } from './text';
import { namesState } from './vocabulary';

/** A line of a reply that is not blank. */
export interface Line extends Part, Copy {
  cells: readonly Part[];
  blankBefore: boolean;
  /** It is the value of the label or heading on the line above. */
  hangs: boolean;
}

/** A longer line is a paragraph, and need not be taken apart. */
const LONGEST_LINE = 1500;
/** A question over a menu is no longer than this. */
const LONGEST_QUESTION = 60;
/** A label ends within this many characters, with its dress. */
const LONGEST_LABEL = 50;

function asProse(text: string): Part {
  return { kind: 'prose', text, lead: '', label: '', key: '', value: text, marked: false, sentence: true };
}

/** Settles most lines of a chat quickly: a sentence that opens with a word and has no label. */
const isPlainlyProse = (text: string): boolean =>
  /^[*_]?["“]?\p{L}.{4}/u.test(text) && !/[:：=|｜]/.test(text.slice(0, LONGEST_LABEL)) && isSentence(text);

function announces({ kind, value, lead, label, bullet }: Line): boolean {
  if (bullet && bullet !== 'symbol') return false;
  if (kind === 'field') return !hasWords(value) && (lead !== '' || namesState(label));
  return kind === 'title' && /[#*【[]/.test(lead) && namesState(label);
}

/** The lines of a reply that are not blank. What has been taken already reads as prose, so that no block spans it. */
export function readLines(text: string, reply: number): Line[] {
  const lines: Line[] = [];
  let from = 0;
  let blankBefore = false;
  for (const raw of text.split('\n')) {
    const own = raw.trim();
    if (own) {
      const isProse = own.length > LONGEST_LINE || own.includes(TAKEN) || isPlainlyProse(own);
      const part = isProse ? asProse(own) : readPart(own);
      const above = blankBefore ? undefined : lines.at(-1);
      const isBare = (part.kind === 'prose' || part.kind === 'title' || !part.marked) && !part.bullet && hasWords(own);
      const hangs = !!above && isBare && !/^(?:[<#【]|\*\*)/.test(own) && !own.includes(TAKEN) && announces(above);
      const cells = part.kind === 'prose' || part.kind === 'rule' ? [part] : readCells(own);
      if (above?.kind === 'prose' && /^[1A](?:[.)、]|\uFE0F)/.test(own) && above.text.length <= LONGEST_QUESTION) {
        Object.assign(above, asQuestion(above.text));
      }
      lines.push({
        ...part,
        ...(hangs && { key: '' }),
        reply,
        from,
        to: from + raw.trimEnd().length,
        cells,
        blankBefore,
        hangs,
      });
    }
    blankBefore = !own;
    from += raw.length + 1;
  }
  return lines;
}

/** "What do you do?" over numbered lines is their title. */
function asQuestion(text: string): Partial<Part> {
  const { label, key } = readPart(text.replace(/[?？]\**$/, ''));
  return key ? { kind: 'title', label, key, sentence: false } : {};
}
