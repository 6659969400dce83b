import * as strip from './app/stripping/strip';
import { sceneOf } from './app/recapCalls/scene';
import { Winnow } from './app/winnow';
import type { ChatMessage } from './core/chat/message';
import type { Pattern } from './core/contentStripping/pattern';
import { setTranslator } from './core/i18n';
import type { SceneObject } from './core/memory/collectSceneObjects';
import { startFeatures } from './features';
import { context } from './host/context';
import { workerMatcher } from './host/matcher';
import { tavern } from './host/tavern';
import { hostTooOld } from './host/version';
import { askCatchUp } from './ui/memory/catchUp';

export { applyStrippingPatterns } from './core/contentStripping/match';
export { getPatternHash } from './core/contentStripping/pattern';

const app: Winnow = new Winnow(
  { ...tavern, askCatchUp: (...question) => askCatchUp(app, ...question) },
  workerMatcher(),
);

/** The enabled patterns of the scope in force for the open chat. */
export const resolveActivePatterns = (): Pattern[] => app.store.patterns(app.chat);

export const stripContentFromMessages = (
  options?: Pick<strip.StripOptions, 'force' | 'signal'>,
): Promise<strip.StripResult> => strip.stripContentFromMessages(app, options);

/** What a recap of the inclusive range would read. */
export async function collectSceneObjects(
  startIdx: number,
  endIdx: number,
  chat: ChatMessage[],
): Promise<SceneObject[]> {
  return (await sceneOf(app, { from: startIdx, to: endIdx }, chat)).objects;
}

void app.attempt(async () => {
  const tooOld = hostTooOld();
  if (tooOld) throw new Error(tooOld);
  setTranslator(context().translate);
  app.store.mend(undefined);
  await startFeatures(app);
});
