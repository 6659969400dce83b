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

function describeRecall(request: string): string {
  const passages = request.split(RECALL_FRAME.start)[1]?.split(RECALL_FRAME.end)[0];
  return passages ? `Recalled: ${passages.trim().replace(/\s+/g, ' ')}` : 'Nothing was recalled.';
}

/** Scripts a model that says what it is, and that reports what each request held. */
export function scriptStandIn(model: ScriptedModel): void {
  model.on('chat', ({ text, messages }, turn) => {
    const report = `Messages in this request: ${messages.length}. Status blocks: ${blocksIn(text).length}.`;
    const block = manorBlock(FIRST_DAY + turn, 115 + 3 * turn, 'Busy');
    return `${SCENES[turn % SCENES.length]}\n\n(Scripted stand-in, not a language model. ${report} ${describeRecall(text)})\n\n${block}`;
  });
  model.on('recap', ({ text }) =>
    recapOf(text, 'Scripted stand-in: words picked from the scene follow.', RECAP_LENGTH),
  );
}
