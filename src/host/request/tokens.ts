// Counts a message exactly as the host will. The two then share the host's cache, and no text is counted twice.
import * as instruct from '/scripts/instruct-mode.js';
import * as openai from '/scripts/openai.js';
import * as tokenizers from '/scripts/tokenizers.js';
import * as utils from '/scripts/utils.js';
import type { ChatMessage } from '../../core/chat/message';
import { context } from '../context';
import { sleep } from '../timing';

const TOKENIZER_LIMIT_MS = 10_000;
/** The values of the host's "Character Names Behavior". */
const NAMES = { inGroups: 0, asField: 1, inContent: 2 };
/** The host's own prices: a small picture, and each 512-pixel tile of one scaled to 768 pixels on its short side. */
const IMAGE = { small: 85, tile: 170, tilePixels: 512, shortSide: 768 };

export const isChatCompletion = (): boolean => context().mainApi === 'openai';

const isNarrator = (message: ChatMessage): boolean => message.extra?.type === 'narrator';

function asChatMessage(text: string, message: ChatMessage): Record<string, string> {
  const { chatCompletionSettings, groupId, name1 } = context();
  const { name, force_avatar: foreign } = message;
  const names = chatCompletionSettings.names_behavior;
  const narrator = isNarrator(message);
  const isOther = name !== name1 && (Boolean(groupId) || (Boolean(foreign) && !narrator));
  const named = names === NAMES.inGroups ? isOther : names === NAMES.inContent && !narrator;
  return {
    role: narrator ? 'system' : message.is_user ? 'user' : 'assistant',
    content: (named ? `${name}: ${text}` : text).replace(/\r/g, ''),
    ...(names === NAMES.asField && { name }),
  };
}

/** A message as it stands in a text prompt. */
export function asTextItem(text: string, message: ChatMessage): string {
  const { powerUserSettings, name1, name2 } = context();
  const { name, is_user = false, force_avatar } = message;
  const narrator = isNarrator(message);
  const item = powerUserSettings.instruct.enabled
    ? instruct.formatInstructModeChat(name, text, is_user, narrator, force_avatar, name1, name2, false)
    : `${name && !narrator ? `${name}: ` : ''}${text}\n`;
  return item.replace(/\r/g, '');
}

export async function countTokens(text: string, as?: ChatMessage): Promise<number> {
  const answered = new AbortController();
  const counting =
    as && isChatCompletion()
      ? tokenizers.countTokensOpenAIAsync(asChatMessage(text, as))
      : context().getTokenCountAsync(as ? asTextItem(text, as) : text);
  try {
    return await Promise.race([counting, sleep(TOKENIZER_LIMIT_MS, answered.signal).then(() => NaN)]);
  } finally {
    answered.abort();
  }
}

export function tokenizer(): string {
  const { mainApi, onlineStatus, chatCompletionSettings, powerUserSettings } = context();
  const { enabled, preset } = powerUserSettings.instruct;
  const chosen = isChatCompletion()
    ? [tokenizers.getTokenizerModel(), chatCompletionSettings.names_behavior]
    : [powerUserSettings.tokenizer, onlineStatus, enabled && preset];
  return [mainApi, ...chosen].join();
}

const imageSizes = new WeakMap<object, Promise<{ width: number; height: number }>>();

async function imageTokens(image: { url: string }): Promise<number> {
  const quality = context().chatCompletionSettings.inline_image_quality;
  if (quality === 'low') return IMAGE.small;
  const size = imageSizes.get(image) ?? utils.getImageSizeFromDataURL(image.url).catch(() => ({ width: 1, height: 1 }));
  imageSizes.set(image, size);
  const { width, height } = await size;
  if (quality !== 'high' && Math.max(width, height) <= IMAGE.tilePixels) return IMAGE.small;
  const tiles = (side: number): number =>
    Math.ceil((side * IMAGE.shortSide) / Math.min(width, height) / IMAGE.tilePixels);
  return IMAGE.small + tiles(width) * tiles(height) * IMAGE.tile;
}

/** Pictures only. Sound and video are rare, and the measured rest of the request takes them in. */
export async function mediaTokens(message: ChatMessage): Promise<number> {
  if (!isChatCompletion() || !openai.isImageInliningSupported()) return 0;
  const host = context();
  const all = (message.extra?.media ?? []) as { url?: string; type?: string }[];
  const shown = host.getMediaDisplay(message) === 'gallery' ? all.slice(host.getMediaIndex(message)).slice(0, 1) : all;
  let tokens = 0;
  for (const media of shown) {
    if (media.url && (media.type ?? 'image') === 'image') tokens += await imageTokens(media as { url: string });
  }
  return tokens;
}
