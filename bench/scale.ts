import type { Json } from '../tests/support/settings';
import type { Lab } from './lab';
import { figure, printTable } from './markdown';
import type { SendReading } from './meter';
import { fullMemory, openChat, sendTurns, stripChat, tenPatterns, type SendTrial } from './scaleTrials';
import { median } from './statistics';
import { history } from './workload';

const LONG = 10_000;
const SHORT = 1_000;
const OPENS = 3;
const LATER_SENDS = 5;

const ms = (value: number): string => `${figure(value)} ms`;
const megabytes = (bytes: number): string => `${figure(bytes / 1e6, 1)} MB`;
const ratio = (value: number, base: number): string => figure(value / base, 2);

function sendRows(label: string, target: string, withWinnow: SendReading[], without: SendReading[]): string[][] {
  const typical = (key: keyof SendReading, sends = withWinnow): number => median(sends.map((send) => send[key]));
  const share = `${figure((100 * typical('winnowMs')) / typical('hostMs'), 1)}%`;
  return [
    [`${label}: Winnow's time, SillyTavern's own`, ms(typical('winnowMs')), ms(typical('hostMs')), share, target],
    [`${label}: texts posted to the Worker`, figure(typical('workerTexts')), '', '', ''],
    [
      `${label}: tokenizer POSTs with Winnow, without`,
      figure(typical('tokenizerPosts')),
      figure(typical('tokenizerPosts', without)),
      '',
      '',
    ],
  ];
}

/** Winnow's time and memory on a very long chat, each against a baseline from the same run. */
export async function benchScale({ software, encode, trial }: Lab): Promise<void> {
  const messages = history(LONG, encode);
  const winnow = await trial('ten patterns', tenPatterns);
  const metadata = await trial('recapping the chat', (tavern) => fullMemory(tavern, messages, winnow));
  const side = (settings?: Json): string => (settings ? 'with Winnow' : 'without Winnow');

  const open = (settings?: Json): Promise<number> =>
    trial(`opening ${side(settings)}`, (tavern) => openChat(tavern, messages, settings, metadata));
  const send = (settings?: Json): Promise<SendTrial> =>
    trial(`sending ${side(settings)}`, async (tavern) => {
      await openChat(tavern, messages, settings, metadata);
      return sendTurns(tavern, LONG, 1 + LATER_SENDS, encode);
    });

  const sent = await send(winnow);
  const bare = await send();
  // The two sides alternate, so that a change in the machine's load falls on both.
  const opens = { with: [] as number[], without: [] as number[] };
  for (let round = 0; round < OPENS; round++) {
    opens.with.push(await open(winnow));
    opens.without.push(await open());
  }
  const short = await trial('a short strip', (tavern) => stripChat(tavern, messages.slice(0, SHORT), winnow));
  const long = await trial('a long strip', (tavern) => stripChat(tavern, messages, winnow));

  const [openWith, openWithout] = [median(opens.with), median(opens.without)];
  const heap = sent.heap - bare.heap;
  const sizes = `${figure(LONG)} messages, ${figure(SHORT)}`;
  console.log(`
## Scale

${software}, ${figure(LONG)} messages of the cost benchmark's kind, 10 patterns and a full memory.
SillyTavern's own time runs from the click until the request leaves the page, less the time in Winnow's interceptor.
Later sends are the median of ${LATER_SENDS}, and opening of ${OPENS}. Heaps include Workers and are read after garbage collection.`);
  printTable(
    ['Measure', 'Figure', 'Against', 'Ratio', 'Target, at most'],
    [
      ...sendRows('First send', '15%', sent.sends.slice(0, 1), bare.sends.slice(0, 1)),
      ...sendRows('Later sends', '5%', sent.sends.slice(1), bare.sends.slice(1)),
      ['Opening the chat with Winnow, without', ms(openWith), ms(openWithout), ratio(openWith, openWithout), '1.1'],
      [`Stripping and saving ${sizes}`, ms(long.totalMs), ms(short.totalMs), ratio(long.totalMs, short.totalMs), '12'],
      [`Longest hold apart from the save, ${sizes}`, ms(long.longestHoldMs), ms(short.longestHoldMs), '', '50 ms'],
      [
        'Longest hold during the upload, that of a plain save',
        ms(long.uploadHoldMs),
        ms(long.plainSave.uploadHoldMs),
        '',
        '',
      ],
      ['File size after the strip, over before', '', '', figure(long.growth, 2), '1.25'],
      ["Winnow's heap, the chat's own", megabytes(heap), megabytes(bare.chatHeap), ratio(heap, bare.chatHeap), '1'],
    ],
  );
}
