import { spawnSync } from 'node:child_process';
import { PROJECT_ROOT } from '../tests/support/shipped';

/** Runs a program in the project's folder, on this terminal, and says whether it succeeded. */
export const run = (program: string, ...args: string[]): boolean =>
  spawnSync(program, args, { cwd: PROJECT_ROOT, stdio: 'inherit' }).status === 0;

/** Tools start by their script, since npm's launchers for them need a shell on Windows. */
export const node = (script: string, ...args: string[]): boolean => run(process.execPath, script, ...args);

export const PLAYWRIGHT = 'node_modules/@playwright/test/cli.js';
