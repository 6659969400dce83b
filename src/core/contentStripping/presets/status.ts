import { t } from '../../i18n';
import { NEWLINE, STOPS, UNSPOKEN } from '../shape/source';
import { atEnd, between, type Preset } from './preset';
import { cutOffLine, throughCloser } from './source';

/** A line break with any blank lines around it. */
const BREAK = String.raw`\s*\n`;
const LABEL =
  '(?:current )?(?:status|stats|condition|location|place|time|date|day|season|weather|mood|health|hp|mp|xp|mana|' +
  'stamina|energy|level|gold|money|treasury|inventory|outfit|affection|relationship|时间|地点|状态|心情)';
const ICONS = String.raw`(?:\p{So}[\p{So}\p{M}\p{Cf}\p{Sk}]{0,6} ?)?`;

function bracketed(open: string, close: string): string {
  const inside = String.raw`[^${open}${close}\r\n]`;
  const cell = String.raw`[^${open}${close}|｜\r\n]`;
  const label = String.raw`[^${open}${close}|｜:：\r\n]{1,24}[:：]`;
  const usual = String.raw` ?${ICONS}\*{0,2}${LABEL}\*{0,2} ?[:：]`;
  const listed = String.raw`${label}(?:[^${open}${close}|｜${STOPS}\r\n]|\.\d){1,120}[|｜]${label}`;
  const led = `${cell}{1,60}[|｜]${usual}`;
  const closed = String.raw`${throughCloser(open, inside, close, 3)}(?!\()`;
  // Only a list that opens its line counts as cut off; `[Status: ok` may be story.
  const cut = String.raw`(?<=(?:^|[\]】]\*{0,2})[ \t]*${open})(?=${cell}*[|｜])${cutOffLine(open, close, 3, open)}`;
  return `${open}(?=${usual}|${listed}|${led})(?:${closed}|${cut})`;
}

export const statusLine: Preset = {
  id: 'status-line',
  name: () => t`Status line`,
  pattern: String.raw`(?<!\x60)(\*{1,2}(?=[[【]))?(?:${bracketed('\\[', '\\]')}|${bracketed('【', '】')})\1`,
  flags: 'gimu',
  keep_latest: 1,
  removes: [
    between('[Season: Spring - Day 3, Year 847 CE | Treasury: 95 bits | Status: Morning routine | Condition: Healthy]'),
    between('[Status: ok]'),
    between('[Status: hurt [left arm] | Items: [rope, [two] keys]]'),
    between('**[Fuel: 40% | Hull: sound]**'),
    between('[Day 3 | Location: the mill]'),
    between('【时间：第3天｜地点：磨坊】'),
    atEnd('[Day: 3 | Mood: wa'),
  ],
  keeps: [
    '[Location of the mine](url)',
    '[Location: the mine](url)',
    '[Statuses of the realm]',
    'He types `row[status]`.',
    '[Status: ok\n\nShe hits it twice.\n\nThe door [barred] swings open.',
    '[Mira: We leave at dawn.]',
  ],
};

const LEAD = String.raw`[ \t]*(?:[-*•>] )?(?:\*\*)?${ICONS}(?:\*\*)?`;
const USUAL = String.raw`${LEAD}${LABEL}(?:\*\*)?[:：](?!\*{0,2}[ \t]*$).*$`;
const ANY_LABEL = String.raw`${LEAD}\p{L}[\p{L}\d '’/-]{0,23}(?:\*\*)?[:：](?:\*\*)?`;
const TERSE = String.raw`${ANY_LABEL}(?![ \t]*$)(?:[^${STOPS}"“”「*~—\r\n]|\.\d){1,120}$`;
const SPOKEN = String.raw`${LEAD}(?:thoughts?|goals?|objectives?|quests?|notes?)(?:\*\*)?[:：].+$`;
const FIELD = `(?=${USUAL}|${TERSE}|${SPOKEN}).+$`;
const ORNAMENT = String.raw`[ \t]*[-=_~*\p{So}][-=_~*·•\p{So}\p{M} ]*$`;
const MARKS = String.raw`[^\p{L}\d"“\r\n]{0,30}`;
const TITLE = String.raw`${MARKS}(?:[\p{L}'’]{1,20} ){0,2}(?:status|stats|tracker)(?: (?:update|report|window|panel))?(?:[^\p{L}\d"“${STOPS}\r\n]){0,30}$`;
const HEADED = `(?:${TITLE}(?:${BREAK}${ORNAMENT})?${BREAK}){1,3}(?=${USUAL}${UNSPOKEN}|${FIELD}${NEWLINE}${FIELD}|${TERSE}(?<=\\d.{0,9}))`;
const BARE = `(?=${USUAL}${UNSPOKEN}(?:${NEWLINE}${FIELD}){0,2}?${NEWLINE}${USUAL})`;
/** Between two usual fields, any labelled line is the block's. */
const NEXT = `${NEWLINE}(?:${FIELD}|${ANY_LABEL}.*$(?=${NEWLINE}${USUAL}))`;

export const statusBlock: Preset = {
  id: 'status-block',
  name: () => t`Status block`,
  pattern: `^(?:${HEADED}|${BARE})${FIELD}(?:${NEXT})*(?:${NEWLINE}(?=[ \\t]*\\p{So})${ORNAMENT})?`,
  flags: 'gimu',
  keep_latest: 1,
  removes: [
    between(
      'Manor Status\n✦ ❧ ✦\nSeason: Spring - Day 2, Year 847 CE\n' +
        'Treasury: 95 bits (40 earmarked for tax, 55 allocated for repairs)\n' +
        'Location: Retiring to private chambers\nCondition: Exhausted but resolute',
    ),
    between('**Manor Status**\nSeason: Spring\nCondition: Tired\nVisitors: none\nGrain: 11 sacks'),
    between('### Party status\n- Mira: HP 97/100\n- Odo: HP 96/100'),
    between('**Location:** the mill\n**Mood:** wary\n**Thoughts:** He is late again.'),
    { before: 'Time: 7:10\nPlace: the mill\nMira: We leave at dawn.', after: 'Mira: We leave at dawn.' },
  ],
  keeps: [
    '"What is the current status?" she asks.\n\nNobody answers.\n\n"On one condition: you go first."',
    'Mira: We leave at dawn.\nOdo: We said that yesterday.',
    'He checks his status\nMira: We leave at dawn.',
    'Location: unknown\n\nThe clerk finds that funny.',
  ],
};
