import type { Winnow } from '../../app/winnow';
import { costCommands } from '../cost/commands';
import { factCommands } from '../facts/commands';
import { statusCommands } from '../status/commands';
import { contextCommands } from './context';
import { define, type Command } from './define';
import { detectCommands } from './detect';
import { memoryCommands } from './memory';
import { patternCommands } from './patterns';
import { recallCommands } from './recall';
import { stripCommands } from './strip';

export function addCommands(app: Winnow): void {
  for (const commands of [
    stripCommands,
    patternCommands,
    detectCommands,
    memoryCommands,
    contextCommands,
    costCommands,
    statusCommands,
    factCommands,
    recallCommands,
  ])
    for (const command of commands(app)) {
      const run: Command['run'] = (call) => {
        app.store.mend(app.chat);
        return command.run(call);
      };
      define({ ...command, run });
    }
}
