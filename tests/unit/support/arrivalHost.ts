import type { ArrivalHost } from '../../../src/app/kernel/ports/arrival';
import { hashText } from '../../../src/core/hash';
import type { FakeTavern } from './fakeHost';

/** A host with no other extension and no lorebook. Tests replace what they need. */
export const fakeArrivalHost = (tavern: FakeTavern): ArrivalHost => ({
  stringHash: (text) => parseInt(hashText(text), 36),
  settingsOf: () => undefined,
  lorebook: async () => undefined,
  usesLorebook: () => true,
  isInjected: () => false,
  isGenerating: () => false,
  chatNames: async () => [...tavern.server.copies.keys()],
  asChatName: async (name) => name.replaceAll('/', ''),
  async startChat({ name, messages, metadata }) {
    tavern.write(name, { messages, metadata });
    tavern.open(name);
  },
});
