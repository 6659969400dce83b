import { chromium } from '@playwright/test';
import { ensureBrowser } from '../scripts/ensureBrowser';
import { launchOptions } from '../tests/support/browser';
import { ScriptedModel } from '../tests/support/model';
import { startSillyTavern } from '../tests/support/server';
import { Tavern } from '../tests/support/tavern';
import { loadTokenizer, type Tokenizer } from './tokenizer';

export interface Lab {
  /** The versions under test. */
  software: string;
  encode: Tokenizer;
  /** Runs one measurement in a new browser profile, so that no cache carries over. */
  trial<T>(label: string, measure: (tavern: Tavern) => Promise<T>): Promise<T>;
}

/** One real SillyTavern, one scripted model and one browser, for the length of a benchmark. */
export async function withLab(benchmark: (lab: Lab) => Promise<void>): Promise<void> {
  await ensureBrowser();
  const browser = await chromium.launch(launchOptions());
  const model = await ScriptedModel.start();
  const server = await startSillyTavern(model.url);
  const trial: Lab['trial'] = async (label, measure) => {
    console.error(`Measuring: ${label}`);
    model.reset();
    const page = await browser.newPage();
    const tavern = await Tavern.attach(page, server, model);
    tavern.timeoutMs = 300_000;
    page.setDefaultTimeout(tavern.timeoutMs);
    return measure(tavern).finally(() => page.close());
  };
  try {
    const software = `SillyTavern ${server.version}, Chromium ${browser.version()}`;
    await benchmark({ software, encode: loadTokenizer(server.appDir), trial });
  } finally {
    await browser.close();
    await server.stop();
    await model.stop();
  }
}
