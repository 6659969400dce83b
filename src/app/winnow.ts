import { t } from '../core/i18n';
import type { OpenChat } from './kernel/ports';
import { Kernel } from './kernel/kernel';
import { recapsBeforeSend } from './memory/beforeSend';
import { billCall } from './cost/turns';
import { Arrival } from './arrival/arrival';
import { Costs } from './cost/costs';
import { Sender } from './send/sender';
import { Recall, addRecall } from './recall';
import { OwnValues } from './ledger/listing';
import { Recapper } from './memory/recapper';
import { Planner } from './request/planner';
import { BlockWatch } from './blocks/watch';
import type { Session } from './kernel/session';

/** The features that keep state for the open chat. A new set is built each time that a chat opens. */
export interface ChatFeatures {
  session: Session;
  planner: Planner;
  recapper: Recapper;
  recall: Recall;
  sender: Sender;
  costs: Costs;
  arrival: Arrival;
  ownValues: OwnValues;
  blockWatch: BlockWatch;
}

/** The one place where features are joined. Each is handed the few others that it uses. */
function featuresFor(session: Session): ChatFeatures {
  const planner = new Planner(session);
  const recapper = new Recapper(planner, (tokens) => billCall(costs, tokens));
  const recall = new Recall(session);
  const sender = new Sender(planner, {
    waits: [(plan) => recapsBeforeSend(recapper, plan)],
    additions: [(plan) => addRecall(recall, plan)],
  });
  const costs: Costs = new Costs(sender);
  return {
    session,
    planner,
    recapper,
    recall,
    sender,
    costs,
    arrival: new Arrival(recapper),
    ownValues: new OwnValues(session),
    blockWatch: new BlockWatch(session),
  };
}

/** The whole extension, as the screens, the commands and SillyTavern's events reach it. */
export class Winnow extends Kernel {
  private features: ChatFeatures | undefined;

  switchTo(chat: OpenChat | undefined): void {
    this.openSession(chat);
    this.features = this.session && featuresFor(this.session);
    this.emit('data');
  }

  /** Undefined while no chat is open. */
  get open(): ChatFeatures | undefined {
    return this.features?.session === this.session ? this.features : undefined;
  }

  requireOpen(): ChatFeatures {
    const { open } = this;
    if (!open) throw new Error(t`Open a chat first.`);
    return open;
  }

  get planner(): Planner {
    return this.requireOpen().planner;
  }

  get recapper(): Recapper {
    return this.requireOpen().recapper;
  }

  get recall(): Recall {
    return this.requireOpen().recall;
  }

  get sender(): Sender {
    return this.requireOpen().sender;
  }

  get costs(): Costs {
    return this.requireOpen().costs;
  }

  get arrival(): Arrival {
    return this.requireOpen().arrival;
  }
}
