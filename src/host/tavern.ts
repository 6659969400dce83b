import * as script from '/script.js';
import type { Host } from '../app/ports';
import { estimateTokens } from '../core/tokens';
import { context } from './context';
import { confirm, notify, waitOrSkip } from './dialogs';
import { complete, modelContext } from './model';
import { redraw } from './page';
import { cast, outgoingScripts, readFile } from './story';
import { pacer, sleep } from './timing';

const INJECTION_KEY = 'auto_recap';
const ROLES = { system: 0, user: 1, assistant: 2 };
const NOT_INJECTED = -1;
const TOKENIZER_LIMIT_MS = 10_000;

async function countTokens(text: string): Promise<number> {
  const answered = new AbortController();
  try {
    return await Promise.race([
      context().getTokenCountAsync(text),
      sleep(TOKENIZER_LIMIT_MS, answered.signal).then(() => NaN),
    ]);
  } finally {
    answered.abort();
  }
}

export const tavern: Host = {
  settingsRoot: () => context().extensionSettings,
  saveSettings: () => context().saveSettingsDebounced(),

  countTokens,
  contextSize: () => script.getMaxContextSize(),
  cardTokens() {
    const { characters, characterId } = context();
    const card = characters[Number(characterId)];
    return estimateTokens([card?.description, card?.personality, card?.scenario, card?.mes_example].join(''));
  },
  sendsToolCalls: () => context().isToolCallingSupported(),
  sentAt: (message) => context().timestampToMoment(message.send_date).valueOf(),
  streamingMessage() {
    const { streamingProcessor: stream, chat } = context();
    return stream && !stream.isFinished ? chat[stream.messageId] : undefined;
  },
  inject(text, { position, depth, scan, role }) {
    context().setExtensionPrompt(INJECTION_KEY, text, position, depth, scan, ROLES[role]);
  },
  summarizeInjects() {
    const summary = context().extensionPrompts['1_memory'];
    return Boolean(summary?.value) && summary?.position !== NOT_INJECTED;
  },
  redraw,

  modelContext,
  complete,
  // An instance of its own, because the host's has helpers that run macros.
  render: (template, data) => SillyTavern.libs.Handlebars.create().compile(template, { noEscape: true })(data),
  parseTemplate: (template) => SillyTavern.libs.Handlebars.parse(template),
  cast,
  outgoingScripts,
  readFile,

  notify: (level, text) => void notify(level, text),
  confirm,
  waitOrSkip,

  now: () => Date.now(),
  sleep,
  pacer,
};
