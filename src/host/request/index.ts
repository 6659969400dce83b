import * as script from '/script.js';
import type { RequestHost } from '../../app/kernel/ports/request';
import { context } from '../context';
import { typedText } from '../page';
import { inject, summarizeInjects } from './injections';
import { loreTrial } from './loreTrial';
import { offeredTexts } from './offeredTexts';
import { restParts } from './restParts';
import { nextMember } from './speaker';
import { countTokens, mediaTokens, tokenizer } from './tokens';

export const requestHost: RequestHost = {
  contextSize: () => script.getMaxContextSize(),
  countTokens,
  tokenizer,
  mediaTokens,
  sendsToolCalls: () => context().isToolCallingSupported(),
  sentAt: (message) => context().timestampToMoment(message.send_date).valueOf(),
  // Text that opens with a slash is a command.
  typedMessage: () => ({ name: context().name1, is_user: true, mes: typedText().replace(/^\s*\/[^]*/, '') }),
  offeredTexts,
  restParts,
  nextMember,
  likelyLore: (entries, coming, member) => loreTrial.run(entries, coming, member),
  inject,
  summarizeInjects,
};
