import { ScriptedModel } from '../../tests/support/model';
import { seed } from '../../tests/support/seed';
import { startSillyTavern } from '../../tests/support/server';
import { sampleChat } from './sampleChat';
import { scriptStandIn } from './standIn';

/** Runs SillyTavern with Winnow as a user would install it, until Ctrl-C. */
export async function main(): Promise<void> {
  // The server is ended and its data deleted on exit, which a signal alone would skip.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit(0));

  console.log('Starting SillyTavern...');
  const model = await ScriptedModel.start();
  scriptStandIn(model);
  const server = await startSillyTavern(model.url);
  const settings = { power_user: { reduced_motion: false } };
  await seed(server, model.url, { name: 'Thornfield', messages: sampleChat(), settings });
  console.log(`
SillyTavern ${server.version} with Winnow: ${server.url}

Winnow is in the Extensions panel. The model is a scripted stand-in that reports
how many status blocks it was sent. Ctrl-C stops the demo and deletes its data.`);

  await server.exited;
  console.error(`SillyTavern stopped:\n${server.log()}`);
  process.exit(1);
}
