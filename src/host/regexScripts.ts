import * as engine from '/scripts/extensions/regex/engine.js';
import { v4 as uuid } from 'uuid';
import { retired, type Reach, type StoredScript } from '../core/contentStripping/takeOver';
import { groupsOf } from './chatMoves';
import { context } from './context';

export interface InstalledScript {
  script: StoredScript;
  type: number;
  reach: Reach;
  /** False for a card's or a preset's script that the user has not agreed to run. */
  allowed: boolean;
}

/** The Regex extension's scripts: global, the current preset's and the open character's. */
export function installedScripts(): InstalledScript[] {
  const { characters, characterId } = context();
  const avatar = characters[Number(characterId)]?.avatar ?? '';
  return Object.values(engine.SCRIPT_TYPES).flatMap((type) => {
    const allowed = engine.getScriptsByType(type, { allowedOnly: true }).length > 0;
    // A card's scripts also run in a group, whenever it is that character's turn.
    const reach = type === engine.SCRIPT_TYPES.SCOPED ? [avatar, ...groupsOf(avatar)] : 'everywhere';
    return engine.getScriptsByType(type).map((script): InstalledScript => ({ script, type, reach, allowed }));
  });
}

export const isRunning = ({ script, allowed }: InstalledScript): boolean =>
  allowed && !script.disabled && !context().extensionSettings.disabledExtensions?.includes('regex');

/** The Regex panel is drawn only when a chat opens, and offers no way to ask for that. */
function showInPanel({ id, disabled }: StoredScript): void {
  const toggle = document.getElementById(String(id))?.querySelector<HTMLInputElement>('.disable_regex');
  if (toggle) toggle.checked = Boolean(disabled);
}

/** Ends the scripts' work on the chat's messages in the prompt, and returns those that stay on for other work. */
export async function switchOffScripts(chosen: readonly InstalledScript[]): Promise<StoredScript[]> {
  for (const type of new Set(chosen.map((each) => each.type))) {
    const list = engine.getScriptsByType(type);
    const additions: StoredScript[] = [];
    for (const script of list.filter((each) => chosen.some((other) => other.script === each))) {
      const [first, second] = retired(script);
      // In place: the panel's own switches hold this object, and would save an outdated one.
      showInPanel(Object.assign(script, first));
      if (second) additions.push({ ...second, id: uuid() });
    }
    await engine.saveScriptsByType([...list, ...additions], type);
  }
  return chosen.map(({ script }) => script).filter((script) => !script.disabled);
}
