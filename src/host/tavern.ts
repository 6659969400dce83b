import type { Host } from '../app/kernel/ports';
import { arrivalHost } from './arrival';
import { browserStorage } from './browserStorage';
import { context } from './context';
import { costHost } from './cost';
import { confirm, notify, waitOrSkip } from './dialogs';
import { company, mutedMembers } from './members';
import { changeLorebook } from './lorebooks';
import { complete, modelContext } from './model';
import { ownChats } from './ownChats';
import { redraw } from './page';
import { startRecall } from './recallEngine';
import { requestHost } from './request';
import { cast, outgoingScripts, readFile } from './story';
import { pacer, sleep } from './timing';

export const tavern: Omit<Host, 'askCatchUp'> = {
  settingsRoot: () => context().extensionSettings,
  saveSettings: () => context().saveSettingsDebounced(),
  browser: browserStorage,

  ...requestHost,
  ...costHost,
  ...arrivalHost,
  changeLorebook,
  startRecall,
  ownChats,
  streamingMessage() {
    const { streamingProcessor: stream, chat } = context();
    return stream && !stream.isFinished ? chat[stream.messageId] : undefined;
  },
  redraw,

  modelContext,
  complete,
  // An instance of its own, because the host's has helpers that run macros.
  render: (template, data) => SillyTavern.libs.Handlebars.create().compile(template, { noEscape: true })(data),
  parseTemplate: (template) => SillyTavern.libs.Handlebars.parse(template),
  cast,
  company,
  mutedMembers,
  outgoingScripts,
  readFile,

  notify: (level, text) => void notify(level, text),
  confirm,
  waitOrSkip,

  now: () => Date.now(),
  sleep,
  pacer,
};
