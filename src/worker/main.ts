// The pattern worker. It runs regexes and block detection, so that a slow one cannot freeze the page.
import { expose } from 'comlink';
import chinese from '../../locales/zh-cn.json';
import { detectBlocks, patternFromExample } from '../core/contentStripping/detect';
import { scanTexts } from '../core/contentStripping/match';
import type { Rule } from '../core/contentStripping/pattern';
import { setTranslator } from '../core/i18n';
import { own } from '../core/stored/repair';

// A worker cannot reach SillyTavern's dictionary, so the page names its language in the address.
if (new URL(import.meta.url).searchParams.get('locale') === 'zh-cn') {
  setTranslator((key) => own<string>(chinese, key) ?? key);
}

const calls = {
  /** Answers as soon as this script has loaded. */
  ready: (): void => undefined,
  detect: detectBlocks,
  learn: patternFromExample,
  /** Posts each rule's index before running it, so that the page knows which rule hangs. */
  match(texts: string[], rules: Rule[]) {
    const start = performance.now();
    const scans = scanTexts(texts, rules, (index) => self.postMessage(index));
    return { scans, ms: performance.now() - start };
  },
};

export type PatternWorkerCalls = typeof calls;
expose(calls);
