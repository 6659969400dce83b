// A chat in which every message has a word of its own, and a model whose recaps repeat every such word that they read.
// So the words in a request show which messages reached the model, by whatever route.
import { expect } from 'vitest';
import { exportOf } from '../../../src/app/memory/export';
import { messageCost } from '../../../src/app/request/messageCost';
import type { ChatMessage } from '../../../src/core/chat/message';
import { hasMark } from '../../../src/core/chat/notes';
import { isInHistory } from '../../../src/core/context/entry';
import type { Plan } from '../../../src/core/context/plan';
import { buildReport } from '../../../src/core/context/report';
import { allRecaps } from '../../../src/core/memory/tree';
import { FakeTavern } from './fakeHost';
import { WordGroup } from './wordGroup';

const LETTERS = 'bcfhjkmpqtvw';
const WORD = /\bzu[a-z]+x\b/g;
const PLACE = { id: 'place', name: 'Place', pattern: String.raw`\[Place: .*?\]`, flags: 'g', enabled: true };
/** Hiding this many messages asks whether they are history, and their recaps stay until the answer. */
const MUCH_HIDDEN = 20;

export const wordsIn = (text: string): string[] => [...new Set(text.match(WORD) ?? [])];
export const wordOf = ({ mes }: ChatMessage): string => wordsIn(mes)[0];

export class WordWorld {
  tavern: FakeTavern;
  group?: WordGroup;
  serial = 0;
  /** Words that may never be sent again: of a deleted ending, or barred in the chat that this one continues. */
  gone = new Set<string>();
  /** Words whose recaps the user has called right, although their messages were barred. */
  pardoned = new Set<string>();
  /** What calls for recaps and scene breaks were shown of barred messages. A failed `expect` there would be retried. */
  leakedToCalls: string[] = [];
  /** How often each route carried anything while some message was barred. */
  seen: Record<string, number> = {};

  constructor(isTight: boolean, isAutomatic: boolean, isGroup: boolean) {
    const options = {
      keep_recent_messages: 4,
      auto_compact: isAutomatic,
      compact_after_messages: 12,
      auto_scene_break_on_new_message: isAutomatic,
      context_budget: { max_prompt_tokens: 170 },
    };
    const tavern = (this.tavern = new FakeTavern([], options, { global_patterns: [PLACE] }));
    if (isGroup) {
      this.group = new WordGroup(tavern);
      this.session.store.changeState(tavern.chat, { muted_are_away: true });
    }
    tavern.context = isTight ? 900 : 4000;
    tavern.host.modelContext = () => 8000;
    // A time-out must lose to work that is ready, or recall would never be sent.
    tavern.host.sleep = () => new Promise((resolve) => setImmediate(resolve));
    tavern.model = ({ prompt }) => {
      this.leakedToCalls.push(...wordsIn(prompt).filter((word) => this.barredFromMemory().has(word)));
      if (prompt.includes('sceneBreakAt')) return '{"sceneBreakAt": false}';
      const words = wordsIn(prompt.slice(prompt.search(/<(scene|records)>/))).join(' ');
      // Each chapter replaces one ledger line and adds another, so old and new values both have to stay out.
      const [first = 'none', last = 'none'] = [wordsIn(words)[0], wordsIn(words).at(-1)];
      const ledger = `Ledger:\n- the miller | last talk | about ${last} | grain\n- ${first} | kind | a word | river`;
      return prompt.includes('<scene>')
        ? `At the mill they spoke of ${words}. The miller weighed grain, and the day wore on by the river.\n${ledger}`
        : `They spoke of ${words}.`;
    };
  }

  get session() {
    return this.tavern.app.requireSession();
  }

  newWord(): string {
    const digits = (++this.serial).toString(LETTERS.length);
    return `zu${Array.from(digits, (digit) => LETTERS[parseInt(digit, LETTERS.length)]).join('')}x`;
  }

  /** A message's text. A reply's block has its word too. */
  newText(withBlock: boolean): string {
    const word = this.newWord();
    const story = `At the mill they spoke of ${word}, while the miller weighed grain and the day wore on by the river.`;
    return withBlock ? `${story}\n\n[Place: the ${word} room]` : story;
  }

  add(message: ChatMessage): ChatMessage {
    this.tavern.messages.push(Object.assign(message, { send_date: ++this.serial }));
    this.group?.added(message);
    this.group?.belongsTo(wordOf(message), message);
    return message;
  }

  /** The rule of the manual, written down a second time. */
  isBarred(message: ChatMessage): boolean {
    const date = Number(this.session.options().context_budget.drop_before);
    const answered = Number(this.tavern.messages.findLast(({ is_user }) => is_user)?.send_date ?? date);
    const isOld = Number(message.send_date) < Math.min(date, answered);
    const isHidden = message.is_system && !this.session.state().include_hidden;
    return hasMark(message, 'skip') || (!hasMark(message, 'pin') && Boolean(isHidden || isOld));
  }

  private wordsWhere(test: (message: ChatMessage) => boolean): Set<string> {
    return new Set([...this.gone, ...this.tavern.messages.filter(test).map(wordOf)]);
  }

  barredFromHistory(): Set<string> {
    return this.wordsWhere((message) => this.isBarred(message));
  }

  barredFromMemory(): Set<string> {
    const { hidden_answered } = this.session.state();
    const isInDoubt = !hidden_answered && this.tavern.messages.filter((each) => each.is_system).length >= MUCH_HIDDEN;
    const words = this.wordsWhere(
      (message) => this.isBarred(isInDoubt ? { ...message, is_system: false } : message) || hasMark(message, 'exclude'),
    );
    return new Set([...words].filter((word) => !this.pardoned.has(word)));
  }

  /** The chat and its recaps, for the report of a failure. */
  describe(): string {
    const marks = ({ extra }: ChatMessage) => Object.entries(extra?.winnow ?? {}).filter(([key]) => key !== 'v');
    const messages = this.tavern.messages.map(
      (each, i) =>
        `${i}:${wordOf(each)}${each.is_system ? '(hidden)' : ''}${each.present ? `(present ${String(each.present)})` : ''}${marks(
          each,
        )
          .map(([k, v]) => `(${k} ${v})`.replace(' true', ''))
          .join('')}`,
    );
    const recaps = allRecaps(this.session.memory()).map(
      ({ recap, from, to, status, absent }) =>
        `${recap.level} ${from}-${to} ${status} ${absent.join()}: ${wordsIn(recap.text).join(' ')}`,
    );
    return [messages.join(' '), ...recaps, `Speaker: ${this.tavern.speaker}`, `Gone: ${[...this.gone].join(' ')}`].join(
      '\n',
    );
  }

  expectNone(route: string, text: string, barred: Set<string>): void {
    expect({ route, leaked: wordsIn(text).filter((word) => barred.has(word)) }).toEqual({ route, leaked: [] });
    if (barred.size > 0 && wordsIn(text).length > 0) this.seen[route] = (this.seen[route] ?? 0) + 1;
  }

  /** No barred word is in the request, and the report says of each message what the request does with it. */
  async check(plan: Plan, typed = ''): Promise<void> {
    expect(this.leakedToCalls).toEqual([]);
    const history = plan.entries.filter(isInHistory).map(({ text }) => text);
    const injected = (key: string) => this.tavern.injections.find((each) => each.key === key)?.text ?? '';
    // The turn being answered may name an old word. That is the user's own saying of it.
    this.expectNone('history', history.join('\n').replace(typed, ''), this.barredFromHistory());
    for (const { key, text } of this.tavern.injections) this.expectNone(key, text, this.barredFromMemory());

    const { messages } = await buildReport(plan, messageCost(this.session));
    const { group } = this;
    if (group) {
      this.expectNone('unseen history', history.join('\n').replace(typed, ''), group.unseenWords('history'));
      for (const { key, text } of this.tavern.injections)
        this.expectNone(`unseen ${key}`, text, group.unseenWords(key));
      const misjudged = plan.entries.filter(
        ({ message, reason }) => reason.endsWith('unseen') !== group.speakerMissed(message),
      );
      expect(misjudged.map(({ index, reason }) => [index, reason])).toEqual([]);
    }
    const inHistory = new Set(wordsIn(history.join('\n').replace(typed, '')));
    const corrected = new Set(wordsIn(injected('corrections')));
    const recapped = new Set(wordsIn(injected('memory')));
    const untrue = messages.filter(({ index, state }) => {
      const word = wordOf(plan.entries[index].message);
      if (state === 'omitted') return inHistory.has(word) || corrected.has(word);
      if (state !== 'summarised') return !inHistory.has(word) && !corrected.has(word);
      return !recapped.has(word) && plan.entries[index].reason !== 'uncorrected' && !this.pardoned.has(word);
    });
    expect(untrue).toEqual([]);
    if (plan.warnings.includes('withheld')) this.seen.withheld = (this.seen.withheld ?? 0) + 1;
  }

  async checkExport(): Promise<void> {
    for (const format of ['json', 'markdown'] as const)
      this.expectNone('export', (await exportOf(this.session, format)).text, this.barredFromMemory());
  }
}
