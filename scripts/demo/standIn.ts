import { RECALL_FRAME } from '../../src/core/recall/quote';
import type { ScriptedModel } from '../../tests/support/model';
import { recapOf } from '../../tests/support/recaps';
import { blocksIn } from '../../tests/support/story';
import { manorBlock } from './sampleChat';

const FIRST_DAY = 17;
const RECAP_LENGTH = 240;
const SCENES = [
  '*Elara makes a note in the ledger.* "It shall be done, weather and goat permitting."',
  '*A cart rattles up from the mill, white with flour.* "That is the fourth today," *says Elara.*',
  '"Bram has bought a field," *Elara reports.* "I did warn you."',
];

/** The answer to the demo's question, which the stand-in knows only if recall has put it into the request. */
function aboutTheHens(request: string): string {
  const recalled = request.split(RECALL_FRAME.start)[1]?.split(RECALL_FRAME.end)[0] ?? '';
  const line = recalled.split('\n').find((each) => /\bhen\b/.test(each));
  return line
    ? `"Bishops, every one."\n\n(Recalled from an old message. ${line})`
    : '*Elara frowns.* "I cannot remember."\n\n(Nothing about hens was recalled.)';
}

/** Scripts a model that says what it is, and that reports what each request held. */
export function scriptStandIn(model: ScriptedModel): void {
  model.on('chat', ({ text, messages }, turn) => {
    const report = `Messages in this request: ${messages.length}. Status blocks: ${blocksIn(text).length}.`;
    const block = manorBlock(FIRST_DAY + turn, 115 + 3 * turn, 'Busy');
    const asked = messages.findLast(({ role }) => role === 'user')?.content ?? '';
    const scene = /\bhens?\b/.test(asked) ? aboutTheHens(text) : SCENES[turn % SCENES.length];
    return `${scene}\n\n(Scripted stand-in, not a language model. ${report})\n\n${block}`;
  });
  model.on('recap', ({ text }) =>
    recapOf(text, 'Scripted stand-in: words picked from the scene follow.', RECAP_LENGTH),
  );
}
