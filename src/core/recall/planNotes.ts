// The notes of a request: each feature that keeps texts about the story adds its own to `notesOf`.
import type { Plan } from '../context/plan';
import { lineText } from '../ledger/injection';
import { isChapter, isCurrent, isPrologue, type PlacedChapter } from '../memory/tree';
import type { RecallNote } from './notes';
import type { RecallScope } from './scope';

/** The messages that a chapter was written from. Those of the prologue are in an earlier chat. */
const messagesOf = (chapter: PlacedChapter): RecallNote['tells'] =>
  isPrologue(chapter) ? chapter.recap.origin : { from: chapter.from, to: chapter.to };

function chapterNotes(plan: Plan, scope: RecallScope): RecallNote[] {
  const noteOf = (chapter: PlacedChapter, isSent: boolean): RecallNote => ({
    label: 'Summary',
    text: chapter.recap.text,
    index: chapter.from,
    tells: messagesOf(chapter),
    isSent,
  });
  const sent = plan.recaps.filter(isChapter).filter(isCurrent);
  return [...scope.chapters.map((chapter) => noteOf(chapter, false)), ...sent.map((chapter) => noteOf(chapter, true))];
}

const ledgerNotes = ({ ledger }: Plan): RecallNote[] =>
  ledger.lines.map((line) => ({
    label: 'Ledger',
    text: lineText(line),
    index: line.index,
    cues: line.cues,
    subject: line.subject,
    // The user's value may say the opposite of the scene that the line came from.
    tells: line.author === 'model' && line.chapter ? messagesOf(line.chapter) : undefined,
    isSent: ledger.sent.has(line),
  }));

export const notesOf = (plan: Plan, scope: RecallScope): RecallNote[] => [
  ...chapterNotes(plan, scope),
  ...ledgerNotes(plan),
];
