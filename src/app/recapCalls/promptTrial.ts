import { overlaps, type Range } from '../../core/chat/range';
import { t } from '../../core/i18n';
import { spanOf } from '../../core/memory/injection';
import { transcriptOf } from '../../core/memory/passages';
import type { PromptName } from '../../core/memory/prompts';
import { readSceneBreak } from '../../core/memory/sceneBreak';
import type { Level } from '../../core/stored/recaps';
import type { Options } from '../../core/stored/settings';
import { NOBODY } from '../../core/story/audience';
import type { Session } from '../kernel/session';
import { ledgerBefore } from './ledgerBefore';
import type { Caller } from './caller';
import { Model } from './model';
import { RecapWriter, type RecapInput, type WrittenRecap } from './recapWriter';
import { sceneOf } from './scene';

/** A prompt, filled in with a part of the open chat. Nothing that it does is stored. */
export interface PromptTrial {
  /** What the model would be sent. It makes no call. */
  preview(): Promise<string>;
  run(signal: AbortSignal, onWait: (why: string) => void): Promise<WrittenRecap>;
}

const SAMPLE = { messages: 20, chapters: 4 };

/** The messages to offer for a trial: the newest, or for a merging prompt those under the newest chapters. */
export function sampleRange(session: Session, name: PromptName): Range {
  const merges = name === 'section' || name === 'long_term';
  const chapters = merges
    ? session.memory().chapters.filter(({ status, recap }) => status === 'current' && !recap.prologue)
    : [];
  const to = chapters.at(-1)?.to ?? session.chat.messages.length - 1;
  return { from: Math.max(0, chapters.slice(-SAMPLE.chapters)[0]?.from ?? to + 1 - SAMPLE.messages), to };
}

async function messagesIn(session: Session, range: Range, spared?: number): Promise<RecapInput[]> {
  const { objects } = await sceneOf(session, range, session.chat.messages, spared);
  if (objects.length === 0) throw new Error(t`A recap would read none of these messages.`);
  return objects;
}

async function recapTrial(caller: Caller, options: Options, level: Level, range: Range): Promise<PromptTrial> {
  const { session } = caller;
  const chapters = session.memory().chapters.filter(({ status, recap }) => status === 'current' && recap.text !== '');
  const passages =
    level === 'chapter'
      ? await messagesIn(session, range)
      : chapters
          .filter((chapter) => overlaps(chapter, range))
          .map((chapter) => ({ text: chapter.recap.text, when: spanOf(chapter) }));
  if (passages.length === 0) throw new Error(t`This prompt merges chapters, and these messages have none yet.`);
  const previous = level === 'chapter' ? chapters.findLast(({ to }) => to < range.from)?.recap.text : undefined;
  const writer = new RecapWriter(caller, await caller.memoryBudget(), options);
  writer.writesAnew = true;
  const ledger = ledgerBefore(session, { ...range, text: transcriptOf(passages), absent: NOBODY }, writer.room);
  return {
    preview: () => writer.preview(level, passages, { previous, ledger }),
    run: (signal, onWait) => writer.write(level, passages, signal, { previous, ledger, onWait }),
  };
}

async function sceneBreakTrial(caller: Caller, options: Options, range: Range): Promise<PromptTrial> {
  const { session } = caller;
  const spared = session.store.settings().content_stripping.apply_to_detection ? 0 : Infinity;
  const messages = await messagesIn(session, range, spared);
  const model = new Model(caller, options);
  const prompt = model.render('scene_break', { messages, earliest: range.from, latest: range.to });
  if ((await model.measure(prompt)) > model.room)
    throw new Error(t`These messages do not fit in one call. Choose fewer.`);
  return {
    preview: () => Promise.resolve(prompt),
    async run(signal) {
      const index = await model.ask(prompt, (reply) => readSceneBreak(reply, range), signal);
      return {
        text: index === undefined ? t`No scene ends in these messages.` : t`A scene ends with message ${index}.`,
      };
    },
  };
}

export function promptTrial(caller: Caller, options: Options, name: PromptName, range: Range): Promise<PromptTrial> {
  return name === 'scene_break' ? sceneBreakTrial(caller, options, range) : recapTrial(caller, options, name, range);
}
