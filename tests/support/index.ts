export { expect } from '@playwright/test';
export { test } from './fixture';
export { serveGitRepository } from './gitServer';
export { gate } from './model';
export { MODEL_NAME, type ModelRequest } from './modelWire';
export { blocksIn, proseOf, statusBlock, story, userMessage, type Message } from './story';
export type { Tavern } from './tavern';
