import chinese from '../../locales/zh-cn.json';
import { detectBlocks, patternFromExample } from '../core/contentStripping/detect';
import { scanTexts } from '../core/contentStripping/match';
import { describeError } from '../core/errors';
import { setTranslator } from '../core/i18n';
import { own } from '../core/stored/repair';
import type { FromWorker, Task } from './protocol';

// A worker cannot reach the host's dictionary, so the page names its language in the address.
if (new URL(import.meta.url).searchParams.get('locale') === 'zh-cn') {
  setTranslator((key) => own<string>(chinese, key) ?? key);
}

const post = (message: FromWorker): void => self.postMessage(message);

function perform(task: Task, onRule: (index: number) => void): unknown {
  if (task.kind === 'detect') return detectBlocks(task.replies, task.speakers);
  if (task.kind === 'learn') return patternFromExample(task.example, task.replies);
  const start = performance.now();
  const scans = scanTexts(task.texts, task.rules, onRule);
  return { scans, ms: performance.now() - start };
}

self.addEventListener('message', ({ data }: MessageEvent<Task>) => {
  let rule: number | undefined;
  const onRule = (index: number): void => {
    rule = index;
    post({ kind: 'rule', index });
  };
  try {
    post({ kind: 'done', result: perform(data, onRule) });
  } catch (error) {
    post({ kind: 'failed', message: describeError(error), rule });
  }
});

post({ kind: 'ready' });
