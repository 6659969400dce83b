import type { Winnow } from '../../app/winnow';
import { contextCommands } from './context';
import { define } from './define';
import { detectCommands } from './detect';
import { memoryCommands } from './memory';
import { patternCommands } from './patterns';
import { stripCommands } from './strip';

export function addCommands(app: Winnow): void {
  for (const commands of [stripCommands, patternCommands, detectCommands, memoryCommands, contextCommands])
    commands(app).forEach(define);
}
