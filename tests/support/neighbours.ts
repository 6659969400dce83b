import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Page } from '@playwright/test';
import { serve, type LoopbackServer } from './loopback';
import { writeJson } from './modelWire';
import type { Message } from './story';

/** It runs in the page, and may change the list of copies or the chat itself. */
export type Interceptor = (copies: Partial<Message>[], chat: Message[]) => unknown;

const ORDER = { earlier: 150, later: 300 };

/** Installs two extensions whose interceptors run before Winnow's and after it. They do nothing until told. */
export function writeNeighbours(userDir: string): void {
  for (const [name, loading_order] of Object.entries(ORDER)) {
    const folder = join(userDir, 'extensions', name);
    const manifest = { display_name: name, loading_order, js: 'index.js', generate_interceptor: `${name}Neighbour` };
    mkdirSync(folder);
    writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
    writeFileSync(join(folder, 'index.js'), '');
  }
}

export async function setNeighbours(page: Page, does: Partial<Record<keyof typeof ORDER, Interceptor>>): Promise<void> {
  for (const name of ['earlier', 'later'] as const) {
    const source = does[name]?.toString() ?? '() => {}';
    await page.evaluate(`void (window.${name}Neighbour = (copies) => (${source})(copies, probe.context().chat))`);
  }
}

/** An embedding model on loopback, for which the texts that hold `word` are alike and unlike all others. */
export function serveEmbeddings(word: string): Promise<LoopbackServer> {
  return serve((request, response) => {
    void json(request).then((body) => {
      const { input } = body as { input: string[] };
      const data = input.map((text, index) => ({ index, embedding: text.includes(word) ? [1, 0] : [0, 1] }));
      writeJson(response, 200, { data });
    });
  });
}
