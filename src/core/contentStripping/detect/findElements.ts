import { NO_FRAME, type Candidate } from './candidate';
import { isTaken, textOf, type Chat } from './chat';
import { judgeInPlace } from './judge';
import { labelsOf, sentenceRoom, sortByLabels, type Piece } from './labels';
import { readCells, type Part } from './parts';
import { SOME } from './stats';
import { isSentence } from './text';
import { namesCondition, namesMachinery, namesSetting, namesStory } from './vocabulary';
import { isHtmlTag, type Wrapper } from './wrappers';

/** Whether the tag holds one value. A sentence is a value only under a name such as `<mood>`. */
function isElement({ wrapper, open, attributes, body }: Wrapper): boolean {
  if (wrapper !== 'tag' || attributes !== '' || isHtmlTag(open) || /[<\n]/.test(body)) return false;
  if (namesStory(open) || namesMachinery(open) || readCells(body).filter(({ marked }) => marked).length > 1)
    return false;
  return !isSentence(body) || namesCondition(open) || namesSetting(open);
}

function asField({ open, body }: Wrapper): Part {
  const value = body.trim();
  const text = `${open}: ${value}`;
  return {
    kind: 'field',
    text,
    lead: '',
    label: open,
    key: open.toLowerCase(),
    value,
    marked: true,
    sentence: isSentence(value),
  };
}

/** Finds blocks made of tags side by side, each with one value. */
export function* findElements(chat: Chat, wrappers: readonly Wrapper[]): Generator<Candidate> {
  const runs: (Piece & { parts: Part[] })[] = [];
  for (const element of wrappers.filter((one) => isElement(one) && !isTaken(chat, one))) {
    const { reply, from, to } = element;
    const last = runs.at(-1);
    if (last?.reply === reply && textOf(chat, { reply, from: last.to, to: from }).trim() === '') {
      last.parts.push(asField(element));
      last.to = to;
    } else runs.push({ reply, from, to, parts: [asField(element)] });
  }
  const groups = runs.filter(({ parts }) => parts.length > 1);
  for (const kind of sortByLabels(chat, groups)) {
    const { pieces, verdict } = judgeInPlace(chat, kind, '<>', { wrapped: true }) ?? {};
    if (!pieces || !verdict) continue;
    const longest = sentenceRoom(
      pieces.flatMap(({ parts }) => parts.map(({ value }) => value)),
      pieces,
    );
    yield {
      shapes: [{ form: 'elements', ...NO_FRAME, labels: labelsOf(pieces, SOME), quorum: 1, longest }],
      pieces,
      verdict,
    };
  }
}
