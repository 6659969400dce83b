import type { Evidence } from './evidence';
import { labelOver, type Part } from './parts';
import { countConditions, ENOUGH_CONDITIONS } from './state';
import { groupBy, HALF, share } from './stats';
import { isQuoted, wordCount } from './text';
import { namesAudience, namesLog, namesPanel, namesState, namesTelling, soundsSpoken } from './vocabulary';

/** "Odo broke the cellar lock" needs no full stop to tell something. Lists of values have commas sooner. */
const CLAUSE_WORDS = 5;
/** "see you there" is a message, and "your room" a value. */
const SPOKEN_WORDS = 3;

function isClause({ sentence, value }: Part): boolean {
  const words = Math.max(...value.split(/[,，、;；()（）]/).map(wordCount));
  return sentence || words >= CLAUSE_WORDS || (words >= SPOKEN_WORDS && soundsSpoken(value));
}

/** Whether the label is one under which cards describe the present, at whatever length. */
function describes(part: Part): boolean {
  const label = labelOver(part);
  if (part.kind !== 'field' && namesPanel(label)) return false;
  return namesState(label) || (namesTelling(label) && !namesLog(label));
}

/** Whether most copies have a part that passes the test, that no other copy has, and that describes no state. */
function hasNews({ pieces }: Evidence, test: (part: Part) => boolean): boolean {
  const uses = groupBy(
    pieces.flatMap(({ parts }) => parts),
    ({ value }) => value,
  );
  const isNews = (part: Part): boolean => uses.get(part.value)?.length === 1 && !describes(part);
  return share(pieces, ({ parts }) => parts.some((part) => isNews(part) && test(part))) >= HALF;
}

/**
 * Why a block that is laid out as state is a record all the same: it says something new each time, and too little
 * else in it is state. "Day 3 | the mill | Odo broke the lock" is one, whatever it is called.
 */
export function newsReason(evidence: Evidence): 'summary' | 'writing' | 'story' | undefined {
  const { chat, titled, columns } = evidence;
  // One example cannot show what is new.
  if (chat.chosen) return undefined;
  const isFeed = columns.some(({ label }) => namesAudience(label)) || (titled(namesLog) && !titled(namesPanel));
  if (isFeed && hasNews(evidence, ({ value }) => wordCount(value) >= SPOKEN_WORDS)) return 'writing';
  if (countConditions(evidence) >= ENOUGH_CONDITIONS) return undefined;
  if (titled(namesPanel))
    return hasNews(evidence, (part) => isQuoted(part.value) && isClause(part)) ? 'story' : undefined;
  return hasNews(evidence, isClause) ? 'summary' : undefined;
}
