import * as chats from '/scripts/chats.js';
import * as engine from '/scripts/extensions/regex/engine.js';
import * as utils from '/scripts/utils.js';
import type { Cast } from '../core/memory/cast';
import { withNames, type Names, type OutgoingScript } from '../core/memory/outgoingText';
import { context } from './context';
import { openGroup } from './members';

/** The Regex extension's numbers for where a script applies, and for how it reads macros in its pattern. */
const PLACEMENT = { user: 1, replies: 2 };
const SUBSTITUTE = { raw: 1, escaped: 2 };

export function cast(): Cast {
  const { characters, characterId, name1, powerUserSettings } = context();
  const members = openGroup()?.members;
  const cards = members?.map((member) => characters.find(({ avatar }) => avatar === member)) ?? [
    characters[Number(characterId)],
  ];
  return {
    user: name1,
    persona: powerUserSettings.persona_description ?? '',
    characters: cards.flatMap((card) => (card ? { name: card.name ?? '', description: card.description ?? '' } : [])),
  };
}

function patternOf({ findRegex, substituteRegex }: Record<string, unknown>, names: Names): RegExp | undefined {
  if (typeof findRegex !== 'string' || findRegex === '') return undefined;
  const escaped = { user: utils.escapeRegex(names.user), char: utils.escapeRegex(names.char) };
  const values = { [SUBSTITUTE.raw]: names, [SUBSTITUTE.escaped]: escaped }[Number(substituteRegex)];
  return utils.regexFromString(values ? withNames(findRegex, values) : findRegex);
}

/** The enabled, allowed scripts that change the outgoing prompt, whatever depth they are set to. */
export function outgoingScripts(names: Names): OutgoingScript[] {
  if (context().extensionSettings.disabledExtensions?.includes('regex')) return [];
  return engine.getRegexScripts({ allowedOnly: true }).flatMap((script) => {
    const { placement, replaceString, trimStrings } = script;
    const find = script.promptOnly && !script.disabled ? patternOf(script, names) : undefined;
    if (!find || !Array.isArray(placement)) return [];
    return {
      find,
      replacement: typeof replaceString === 'string' ? replaceString : '',
      trim: Array.isArray(trimStrings) ? trimStrings.map(String) : [],
      onUser: placement.includes(PLACEMENT.user),
      onReplies: placement.includes(PLACEMENT.replies),
    };
  });
}

export const readFile = (url: string): Promise<string | undefined> => chats.getFileAttachment(url);
