import type { ArrivalHost } from '../../../src/app/kernel/ports/arrival';
import type { OwnChats } from '../../../src/app/kernel/ports/recall';
import { hashText } from '../../../src/core/hash';
import { parseCopy } from '../../../src/core/saving/chatCopy';
import type { FakeTavern } from './fakeHost';

/** A host with no other extension and no lorebook. Tests replace what they need. */
export const fakeArrivalHost = (tavern: FakeTavern): ArrivalHost & { ownChats: OwnChats } => ({
  stringHash: (text) => parseInt(hashText(text), 36),
  settingsOf: () => undefined,
  lorebook: async () => undefined,
  usesLorebook: () => true,
  isInjected: () => false,
  isGenerating: () => false,
  chatNames: async () => [...tavern.server.copies.keys()],
  ownChats: {
    names: async () => [...tavern.server.copies.keys()],
    mayHave: async () => [...tavern.server.copies.keys()],
    read: (name) => parseCopy(tavern.server.copies.get(name) ?? '[]', tavern.host.pacer()),
  },
  asChatName: async (name) => name.replaceAll('/', ''),
  async startChat({ name, messages, metadata }) {
    tavern.write(name, { messages, metadata });
    tavern.open(name);
  },
});
