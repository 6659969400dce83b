// What the user has answered to the offer, so that it is not made again.
import { own } from '../../core/stored/repair';
import type { Session } from '../kernel/session';
import type { StepId } from './step';

/** Stored in place of a step when the user wants no offer at all. */
const EVERY_STEP = 'all';

export const refusedSteps = ({ store, chat }: Session): string[] =>
  own(store.settings().refused_steps, chat.owner) ?? [];

function storeRefused({ store, chat }: Session, steps: readonly string[]): void {
  store.changeSettings((settings) => (settings.refused_steps[chat.owner] = [...new Set(steps)]));
}

/** "No thanks": no chat of this character or group gets the offer, until the user runs the set-up in one. */
export const refuseOffer = (session: Session): void => storeRefused(session, [...refusedSteps(session), EVERY_STEP]);

/** A step that was done is not offered again in this chat, where the user may undo it. One that was not is refused. */
export function storeAnswers(session: Session, done: readonly StepId[], unticked: readonly StepId[]): void {
  const settled: string[] = [...done, EVERY_STEP];
  storeRefused(session, [...refusedSteps(session).filter((id) => !settled.includes(id)), ...unticked]);
  if (done.length > 0)
    session.store.changeState(session.chat, { asked: [...new Set([...session.state().asked, ...done])] });
}

/** False once the user has done or refused the step, and in a chat where Winnow is off or cannot store anything. */
export function mayOffer(session: Session, id: StepId): boolean {
  const { enabled, asked } = session.state();
  const isRefused = refusedSteps(session).some((step) => step === id || step === EVERY_STEP);
  return enabled && session.store.isWritable(session.chat) && !asked.includes(id) && !isRefused;
}
