import { hashText } from '../../src/core/hash';
import { readLedger } from '../../src/core/memory/ledgerLines';
import { tieTo } from '../../src/core/memory/placement';
import type { Chapter } from '../../src/core/stored/recaps';
import { estimateTokens } from '../../src/core/tokens';
import type { Json } from '../../tests/support/settings';
import type { Message } from '../../tests/support/story';
import { dateOn, placeOn } from './sampleChat';

/** Written for the demo, because its stand-in model cannot write. Each ends with a reply, whose day dates it. */
const CHAPTERS: [from: number, to: number, title: string, text: string][] = [
  [
    0,
    4,
    'The heir arrives',
    'Rowan inherits Thornfield and meets Elara, its steward. The roof leaks, and forty bits of tax are due in a fortnight or the crown takes the south meadow. Little can be sold but honey.',
  ],
  [
    5,
    10,
    'A bargain with the ferryman',
    'The mill could pay its way, but its sluice has rotted. Bram the ferryman agrees to build a new one for twenty bits and free milling for life.',
  ],
  [
    11,
    14,
    'Honey and slates',
    "Rowan sells all the honey at market, where a physician takes an interest in it, and spends part of the money on the east wing's roof.",
  ],
  [
    15,
    18,
    'The brass key',
    'In the late aunt\'s desk Rowan finds a brass key labelled "For when the wheel turns". Elara has never seen it, and admits that she misses her.',
  ],
];

/** Each chapter's ledger lines. The roof's is replaced, and the honey's is ended. */
const LINES = [
  [
    'Elara | role | steward of Thornfield | servant manager',
    'Thornfield | tax | forty bits due in a fortnight, or the crown takes the south meadow | debt collector',
    'Thornfield | roof | leaks | rain bucket',
    'Thornfield | honey in store | the only thing that can be sold | jars bees',
  ],
  [
    'the mill | sluice | rotted; Bram is to build a new one | water wheel repair',
    'Bram | bargain | twenty bits and free milling for life, for the sluice | ferryman wage flour',
  ],
  ['Thornfield | honey in store | -', 'Thornfield | roof | being mended over the east wing | slates rain'],
  [
    'Rowan | brass key | from the aunt\'s desk, labelled "For when the wheel turns" | lock door secret',
    'Elara | grief | misses the late aunt | mourning loss',
  ],
];

const dayAt = (index: number): number => Math.ceil(index / 2) + 1;

/** The metadata of the sample chat as it would be after one compaction, with one fact. */
export function sampleMemory(messages: Message[]): Json {
  const chapters = CHAPTERS.map(([from, to, title, text], i): Chapter => {
    const tie = tieTo(messages, { from, to });
    const dates = { since: dateOn(dayAt(from)), until: dateOn(dayAt(to)), place: placeOn(dayAt(to)) };
    const recap = { id: `sample-${from}`, text, tokens: estimateTokens(text), hash: hashText(tie.prints ?? '') };
    return {
      ...recap,
      level: 'chapter',
      from,
      to,
      title,
      lines: readLedger(LINES[i] ?? []),
      unread: {},
      live: true,
      ...tie,
      ...dates,
    };
  });
  const facts = [{ id: 'sample', text: "Bram's flour is ground free for life." }];
  return { auto_recap: { version: 3, chapters, facts } };
}
