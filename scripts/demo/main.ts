import { ScriptedModel } from '../../tests/support/model';
import { seed } from '../../tests/support/seed';
import { startSillyTavern } from '../../tests/support/server';
import { QUESTION, sampleData, UNTOUCHED_CHAT } from './sampleData';
import { scriptStandIn } from './standIn';

/** Runs SillyTavern with Winnow as a user would install it, until Ctrl-C. */
export async function main(): Promise<void> {
  // The server is ended and its data deleted on exit, which a signal alone would skip.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));

  console.log('Starting SillyTavern...');
  const model = await ScriptedModel.start();
  scriptStandIn(model);
  const server = await startSillyTavern(model.url);
  await seed(server, model.url, sampleData());
  console.log(`
SillyTavern ${server.version} with Winnow: ${server.url}

1. Send "${QUESTION}" The answer is recalled from a
   message that is no longer sent. Then send anything else.
2. Open the wand menu, then Winnow. Story has the chapters and a search, Status
   the ledger and the history of each value, and Next request the cost.
3. To set a chat up yourself, open "${UNTOUCHED_CHAT}" under "Manage chat
   files", then Extensions > Winnow.

The model is a scripted stand-in that reports what it was sent. Ctrl-C stops the
demo and deletes its data.`);

  await server.exited;
  console.error(`SillyTavern stopped:\n${server.log()}`);
  process.exit(1);
}
