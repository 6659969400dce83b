import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MODEL_NAME } from './modelWire';

export type Json = Record<string, unknown>;

export interface Folders {
  appDir: string;
  userDir: string;
}

export interface SettingsOptions {
  /** Becomes `extension_settings.auto_recap`. */
  winnow?: unknown;
  /** Deep-merged into settings.json, last. */
  settings?: Json;
  /** Chat Completion (the default) or Text Completion. */
  api?: 'chat' | 'text';
  /** Context size in tokens; 32,768 by default. */
  context?: number;
  /** On by default, as in SillyTavern. */
  stream?: boolean;
}

export interface SettingsFile extends Json {
  extension_settings: Json & { auto_recap?: Json };
}

export const USER_NAME = 'Rowan';

const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Objects merge key by key; anything else in a later layer replaces. */
export function deepMerge(...layers: Json[]): Json {
  const merged: Json = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const before = merged[key];
    merged[key] = isObject(before) && isObject(value) ? deepMerge(before, value) : value;
  }
  return merged;
}

/** Writes SillyTavern's default settings, with both back ends pointed at the model. */
export function writeSettings({ appDir, userDir }: Folders, modelUrl: string, options: SettingsOptions): void {
  const { api = 'chat', context = 32_768, stream = true } = options;
  const defaults = JSON.parse(readFileSync(join(appDir, 'default/content/settings.json'), 'utf8')) as Json;
  const connection = {
    firstRun: false,
    username: USER_NAME,
    main_api: api === 'chat' ? 'openai' : 'textgenerationwebui',
    max_context: context,
    oai_settings: {
      chat_completion_source: 'custom',
      custom_url: `${modelUrl}/v1`,
      custom_model: MODEL_NAME,
      max_context_unlocked: true,
      openai_max_context: context,
      stream_openai: stream,
    },
    textgenerationwebui_settings: {
      type: 'generic',
      server_urls: { generic: modelUrl },
      generic_model: MODEL_NAME,
      streaming: stream,
    },
    power_user: { auto_connect: true, auto_load_chat: true, max_context_unlocked: true, reduced_motion: true },
    extension_settings: { notifyUpdates: false, auto_recap: options.winnow },
  };
  mkdirSync(userDir, { recursive: true });
  writeFileSync(
    join(userDir, 'settings.json'),
    JSON.stringify(deepMerge(defaults, connection, options.settings ?? {})),
  );
}

export const readSettings = ({ userDir }: Folders): SettingsFile =>
  JSON.parse(readFileSync(join(userDir, 'settings.json'), 'utf8')) as SettingsFile;
