// Adopting changes nothing of the other tool's, so that tool may go on sending the same summaries.
import { switchedOn } from '../../core/arrival/readers/memoryBooks';
import { TOOL_NAMES, TOOLS, type Tool } from '../../core/arrival/summary';
import { t } from '../../core/i18n';
import type { Session } from '../kernel/session';
import { lorebooksOf } from './adopt';

/** The keys under which each tool injects. Memory Books leaves that to World Info. */
const INJECTION_KEYS: Record<Tool, string[]> = {
  summarize: ['1_memory'],
  qvink: ['qvink_memory_short', 'qvink_memory_long'],
  summaryception: ['summaryception'],
  memorybooks: [],
};

async function doublesIn(session: Session): Promise<string[]> {
  const { host } = session;
  const { chapters, enabled, injection } = session.state();
  const textsOf = (tool: Tool): string[] =>
    chapters.flatMap(({ adopted, original, text }) => (adopted === tool ? (original ?? text) : []));
  if (!enabled || !injection.enabled) return [];
  const notices = TOOLS.filter(
    (tool) => INJECTION_KEYS[tool].some((key) => host.isInjected(key)) && textsOf(tool).length > 0,
  ).map(
    (tool) =>
      t`${TOOL_NAMES[tool]} still sends its summaries, so the model gets them twice. Switch it off under Extensions.`,
  );
  const fromBooks = textsOf('memorybooks').join('\n');
  for (const name of fromBooks === '' ? [] : lorebooksOf(session).filter((book) => host.usesLorebook(book))) {
    if (switchedOn(await host.lorebook(name)).some((text) => text !== '' && fromBooks.includes(text)))
      notices.push(
        t`The lorebook "${name}" still sends the adopted summaries, even without Memory Books, so the model may get them twice. Switch those entries off in World Info.`,
      );
  }
  return notices;
}

/** Says, once for each opening of the chat, who else sends what Winnow has adopted. */
export async function tellOfDoubles(session: Session): Promise<void> {
  for (const text of await doublesIn(session)) if (session.isFirstTime(text)) session.host.notify('warning', text);
}
