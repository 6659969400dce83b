import { t } from '../../core/i18n';
import type { SceneObject } from '../../core/memory/collectSceneObjects';
import { detectionDue, endOfExchange, readSceneBreak, type Lookout } from '../../core/memory/sceneBreak';
import { keepFoundBreak } from '../chat/marks';
import type { Caller } from '../recapCalls/caller';
import { Model } from '../recapCalls/model';
import type { Running } from '../kernel/queue';
import { sceneOf } from '../recapCalls/scene';

const REPLY_TOKENS = 200;
const MOST_MESSAGES = 100;
/** Messages that the last look already covered, shown again so that a break just behind it can be seen. */
const OVERLAP = 14;
const LONGEST_MESSAGE = 3000;

/** A scene turns at the edges of a message, so a long one loses its middle. */
function abridge(message: SceneObject): SceneObject {
  const { text } = message;
  const half = LONGEST_MESSAGE / 2;
  return text.length > LONGEST_MESSAGE
    ? { ...message, text: `${text.slice(0, half)} […] ${text.slice(-half)}` }
    : message;
}

async function findBreak(caller: Caller, from: number, { eligible }: Lookout, signal: AbortSignal): Promise<boolean> {
  const { session } = caller;
  const { chat } = session;
  const snapshot = [...chat.messages];
  const model = new Model(caller, session.options(), REPLY_TOKENS);
  const spared = session.store.settings().content_stripping.apply_to_detection ? 0 : Infinity;
  const scene = await sceneOf(session, { from, to: snapshot.length - 1 }, snapshot, spared);
  for (let shown = scene.objects.map(abridge); shown[0]; shown = shown.slice(Math.ceil(shown.length / 4))) {
    const range = { from: Math.max(eligible.from, shown[0].index), to: eligible.to };
    if (range.from > range.to) break;
    const prompt = model.render('scene_break', { messages: shown, earliest: range.from, latest: range.to });
    if ((await model.measure(prompt)) > model.room) continue;
    const index = await model.ask(prompt, (reply) => readSceneBreak(reply, range), signal);
    const last = index === undefined ? undefined : snapshot[endOfExchange(snapshot, index, range)];
    return last !== undefined && keepFoundBreak(session, last);
  }
  return false;
}

/** Asks the model for a scene break, once for each batch of new messages. True when it marked one. */
export async function detectScene(caller: Caller): Promise<boolean> {
  const { session } = caller;
  const { chat } = session;
  const { scanned } = session.state();
  const { length } = chat.messages;
  const lookout = session.store.isWritable(chat) && detectionDue(chat.messages, session.memory(), scanned);
  if (!lookout) return false;
  // Noted first, so that a batch is paid for once however the call ends.
  await session.store.keepState(chat, { scanned: length });
  const from = Math.max(lookout.start, length - MOST_MESSAGES, scanned < length ? scanned - OVERLAP : 0);
  const run = ({ signal }: Running): Promise<boolean> => findBreak(caller, from, lookout, signal);
  return session.queue.add({ type: 'detect_scene_break', title: t`Looking for a scene break`, run });
}
