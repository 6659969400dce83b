import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export type Source = 'openai' | 'openrouter' | 'claude' | 'custom';

/** SillyTavern's settings for a Chat Completion source. Whichever it is, the scripted model answers. */
export const connectedTo = (source: Source, model: string, more: object = {}) => ({
  oai_settings: { chat_completion_source: source, [`${source}_model`]: model, ...more },
});

/** SillyTavern will not call these sources without a key. The scripted model reads none. */
export function writeKeys(userDir: string): void {
  const key = [{ id: 'scripted', value: 'scripted', label: 'Scripted', active: true }];
  const keys = ['openai', 'openrouter', 'claude'].map((source) => [`api_key_${source}`, key]);
  writeFileSync(join(userDir, 'secrets.json'), JSON.stringify(Object.fromEntries(keys)));
}
