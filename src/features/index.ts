import { PlanFeed } from '../app/send/planFeed';
import type { Winnow } from '../app/winnow';
import { mountDrawer } from '../ui/drawer/Drawer';
import { arrival } from './arrival';
import { blocks } from './blocks';
import { chat } from './chat';
import { cost } from './cost';
import { facts } from './facts';
import { addFeature, type Feature } from './feature';
import { members } from './members';
import { ledger } from './ledger';
import { memory } from './memory';
import { patterns } from './patterns';
import { recall } from './recall';
import { request } from './request';
import { setup } from './setup';
import { status } from './status';
import { stripping } from './stripping';
import { theWindow } from './window';

/** Listeners to one event run in this order. */
const FEATURES: ((app: Winnow, feed: PlanFeed) => Feature)[] = [
  request,
  cost,
  chat,
  members,
  patterns,
  stripping,
  blocks,
  memory,
  facts,
  ledger,
  recall,
  status,
  theWindow,
  arrival,
  setup,
];

export async function startFeatures(app: Winnow): Promise<void> {
  const feed = new PlanFeed(app);
  for (const make of FEATURES) addFeature(app, feed, make(app, feed));
  await mountDrawer(app, feed);
}
