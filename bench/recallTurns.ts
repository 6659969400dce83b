// Model-written lines of role-play, none of them about any conversation that is measured.

const ACTIONS = [
  '*I lean back in my chair and stretch my arms.*',
  '*She sets the kettle on the stove and wipes her hands on her apron.*',
  'I kick a pebble down the road as we walk.',
  '*I pull my cloak tighter against the wind and glance at the darkening sky.*',
  '*He drums his fingers on the table, lost in thought*',
  'The candle flickers while I pour us both another cup of wine.',
  '*I sit down on the old bench beside you, watching the birds in the garden.*',
];
const SMALL_TALK = [
  'Anyway, the weather has been lovely this week.',
  'By the way, are you hungry?',
  'It just crossed my mind while I was making dinner.',
  'We should probably find somewhere to rest before nightfall.',
  'And how has your day been so far?',
  'Sorry, I know I keep asking odd things.',
];

/** A question between a sentence of action and one of small talk. */
export const inPassing = (question: string, turn: number): string =>
  `${ACTIONS[turn % ACTIONS.length]} ${question} ${SMALL_TALK[turn % SMALL_TALK.length]}`;

const OPENINGS = ['I keep thinking about', 'That reminds me of', 'My mind goes to'];
const QUESTION_START =
  /^(?:(?:what|who|whom|whose|where|when|why|which|how)(?: many| much| long| often)?\s+)?(?:(?:did|does|do|was|were|is|are|has|have|had|will|would|could)\s+)?/i;

/** A question with no sign of being one: "What did Aggo vow?" gives "I keep thinking about Aggo vow." */
export const asStatement = (question: string, turn: number): string =>
  `${OPENINGS[turn % OPENINGS.length]} ${question.replace(QUESTION_START, '').replace(/\?+\s*$/, '')}.`;

/** Turns that reach back to nothing. */
export const ORDINARY_TURNS = [
  ...ACTIONS.map((action, i) => `${action} ${SMALL_TALK[i % SMALL_TALK.length]}`),
  'Go on.',
  'Haha, fair enough.',
  '*I nod slowly.* That makes sense.',
  'What do you want to do now?',
  'Good morning! Did you sleep well?',
  '"Lead the way," I say, picking up my bag.',
  '*I draw my sword and step between you and the door.* Stay behind me.',
  'I order a bowl of soup and look for a free table.',
  'Are you all right? You look pale.',
  '*blushes* I have no idea what you are talking about.',
  'Let us keep moving. I do not like the look of those clouds.',
  'That sounds like a lot of work. Is there anything I can do to help?',
  '*I crouch by the stream, fill the flask and splash some water on my face.* Much better. Shall we?',
  'I knock twice and wait, shifting my weight from one foot to the other.',
  'You are impossible, you know that?',
  '*I toss another log on the fire and poke at the embers.* I will take the first watch. Get some sleep.',
  'Why are you looking at me like that?',
  'Thanks, that means a lot to me. I feel a bit calmer now.',
  'I follow her up the narrow stairs, trying not to make a sound. The boards creak under my boots, and I freeze, holding my breath until I am sure that nobody has heard. "Which way?" I whisper.',
  '(OOC: please keep the replies a little shorter.)',
  'We could take the long way round, if you are not in a hurry.',
  '*I laugh and throw a pillow at you.* Oh, be quiet!',
  'Tell me what you see.',
  'How was your day?',
  '"What now?" she asked, brushing the dust from her skirt and looking around the empty hall.',
  'He shrugged off his wet jacket and hung it on the peg. "Is there anything left to eat?" he asked, rubbing his hands.',
  'Tom leaned against the railing and watched the boats drift past. For a while he said nothing at all. "It is peaceful here," he admitted at last, and the corner of his mouth twitched. "Do you come often?"',
  'She hesitated, then tucked a strand of hair behind her ear and sank onto the cushions. Her heart was pounding, but she forced herself to sound cheerful. "So, where should we begin?"',
];
