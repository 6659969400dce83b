import { reply, userMessage, type Message } from '../../tests/support/story';

/** What the user says, what Elara answers, and then the treasury and status that her block shows. */
type Exchange = [said: string, answer: string, treasury: number, status: string];

const EXCHANGES: Exchange[] = [
  [
    '',
    '*The gate of Thornfield hangs by one hinge. A woman with ink on her cuffs is holding it open with her foot.*\n\n"You will be the heir. I am Elara, your steward. The roof leaks, the tax is due in a fortnight, and the bees are in excellent health."',
    95,
    'Just arrived',
  ],
  [
    '"Start with the worst of it."',
    '"Forty bits to the crown, or they take the south meadow." *She leads you through a hall full of buckets, each ringing a different note.* "Your aunt tuned them. She said that it was cheaper than slates."',
    95,
    'Touring the house',
  ],
  [
    'I ask what we have that could be sold.',
    '*Elara counts on her fingers.* "Honey, twelve jars. A harp with no strings. One goat, though I pity the buyer." *She hesitates.* "And the mill, if anyone could make it turn again."',
    95,
    'Taking stock',
  ],
  [
    '"Then let us go and look at the mill."',
    '*The path runs down through wild garlic to the river. The wheel stands green and still, with a wagtail nesting in its spokes.*\n\n"The axle is sound," *she says.* "It is the sluice that has rotted."',
    95,
    'At the mill',
  ],
  [
    'Who around here could build a sluice?',
    '"Bram, the ferryman. He built half the boats on this water and has fallen out of the other half." *She smiles at the far bank.* "He will ask for thirty bits. Offer him eighteen and supper."',
    95,
    'Making plans',
  ],
  [
    'I ring the ferry bell and make the offer.',
    '*Bram hears you out with his pipe unlit. He settles at twenty, on condition that his flour is ground free for life.*\n\n"He has no field," *Elara murmurs as you shake on it.* "I should like to know what he is planning."',
    75,
    'Bargain struck',
  ],
  [
    'Next morning I take the honey to market.',
    '*It is gone by noon, the last jar to a physician who asks twice which flowers the bees visit.* "Lime blossom," *Elara tells her, and writes the name Doctor Avery in the margin of the ledger.*',
    99,
    'Market day',
  ],
  [
    '"Buy slates with some of it. I want to sleep dry."',
    '"The east wing only, then." *By dusk the smith\'s twins are on the roof and seven buckets have been retired. The hall sounds oddly flat without them.*',
    84,
    'Mending the roof',
  ],
  [
    "That evening I go through my aunt's desk.",
    '*Behind the seed catalogues lies a brass key, tied to a label in violet ink:* For when the wheel turns.\n\n*Elara studies it for a long moment.* "Nineteen years, and she never showed me that."',
    84,
    'A small mystery',
  ],
  [
    '"Do you miss her?"',
    '"She cheated at cards and named every hen after a bishop." *Elara trims the lamp, though it does not need it.* "Yes. Most at about this hour."',
    84,
    'A quiet evening',
  ],
  [
    'I promise her that I will not sell Thornfield.',
    '"Do not promise before you have seen the drains." *But she is humming on the stairs, and in the morning there is a second egg on your plate.*',
    84,
    'A promise made',
  ],
  [
    'When the storm comes, I run down to help Bram.',
    '*The river is brown and loud. You hold the lantern and then the rope, while Bram, up to his chest, hammers the last board home. Elara arrives with blankets and a number of remarks.*',
    80,
    'Soaked through',
  ],
  [
    '"Are the wagtails all right?"',
    '"Flown on Tuesday, all five." *She hands you the sluice lever as if it were a sceptre. The wheel groans, sheds a curtain of moss, and begins to turn.*',
    80,
    'The wheel turns',
  ],
  [
    'I look around the mill for a keyhole.',
    '*As the great gear comes round, it uncovers a small iron door. Inside are sixty bits, a full set of harp strings, and a note:* I knew you would be the stubborn sort.',
    140,
    'An inheritance',
  ],
  [
    '"Send for the tax collector. And put the kettle on."',
    '*He counts the forty bits twice and seems sorry to find them all there. Elara makes him sign in three places, then walks him to the gate, which now has both its hinges.*',
    100,
    'Tax paid',
  ],
  [
    'I spend the afternoon restringing the harp.',
    '*It takes until the swifts are out. Elara listens from the doorway with the ledger shut under her arm.*\n\n"Doctor Avery has written. She wants every jar that we can fill by midsummer, and there are three carts waiting at the mill." *She tilts her head.* "That was very nearly a tune. What shall we mend tomorrow?"',
    112,
    'Hopeful',
  ],
];

const DAYS_AT_THE_MILL = [4, 5, 6, 12, 13, 14];

export const dateOn = (day: number): string => `Spring - Day ${day}`;
export const placeOn = (day: number): string => (DAYS_AT_THE_MILL.includes(day) ? 'The mill' : 'Thornfield Hall');

export const manorBlock = (day: number, treasury: number, status: string): string =>
  `[Season: ${dateOn(day)} | Place: ${placeOn(day)} | Treasury: ${treasury} bits | Status: ${status} | Condition: ${Math.min(100, 58 + 2 * day)}%]`;

/** A story that ended a minute ago, with a status block in every reply. It is long enough to compact. */
export function sampleChat(): Message[] {
  const messages = EXCHANGES.flatMap(([said, answer, treasury, status], turn) => [
    ...(said ? [userMessage(said)] : []),
    reply(`${answer}\n\n${manorBlock(turn + 1, treasury, status)}`),
  ]);
  return messages.map((message, index) => ({
    ...message,
    send_date: new Date(Date.now() - (messages.length - index) * 60_000).toISOString(),
  }));
}
