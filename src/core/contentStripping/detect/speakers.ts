import { fieldKey, readFields, type Field } from '../../status/fields';
import { HALF, MOST, share, unique } from './stats';
import { namesPersonal, namesSetting } from './vocabulary';

export interface SpokenBlock {
  speaker: string;
  text: string;
}

/** Chance alone makes a few values agree, so one side must lead by this factor. */
const CLEAR_LEAD = 1.5;

function mentions(text: string, speaker: string): boolean {
  const [firstName = speaker] = speaker.toLowerCase().split(' ');
  return text.toLowerCase().includes(firstName);
}

/** How alike two values of one field are: 1 for the same, and less the further apart two numbers are. */
function likeness(a: string | undefined, b: string): number {
  if (a === undefined) return 0;
  const [x, y] = [parseFloat(a), parseFloat(b)];
  return a === b ? 1 : Number.isNaN(x + y) || b.includes(':') ? 0 : 1 / (1 + Math.abs(x - y));
}

interface Reading {
  speaker: string;
  fields: readonly Field[];
}

/** Whose values a block's follow on from: its own speaker's last, or those of whoever spoke just before. */
function followsFrom(readings: readonly Reading[]): 'own' | 'shared' | undefined {
  const last = new Map<string, Map<string, string>>();
  const lead = { own: 0, shared: 0 };
  let previous = '';
  for (const { speaker, fields } of readings) {
    const values = new Map(fields.map(({ name, value }) => [fieldKey(name), value]));
    const [own, other] = [last.get(speaker), last.get(previous)];
    for (const [key, value] of own && previous !== speaker ? values : []) {
      const difference = likeness(own?.get(key), value) - likeness(other?.get(key), value);
      lead[difference > 0 ? 'own' : 'shared'] += Math.abs(difference);
    }
    last.set(speaker, values);
    previous = speaker;
  }
  if (lead.own > (lead.shared + 1) * CLEAR_LEAD) return 'own';
  return lead.shared > (lead.own + 1) * CLEAR_LEAD ? 'shared' : undefined;
}

/** Whether, in a group, each speaker's block is about that speaker, so that another's does not replace it. */
export function describesSpeakers(blocks: readonly SpokenBlock[]): boolean {
  const speakers = unique(blocks.map(({ speaker }) => speaker)).filter(Boolean);
  if (speakers.length < 2) return false;
  const named = ({ text }: SpokenBlock): string[] => speakers.filter((speaker) => mentions(text, speaker));
  if (share(blocks, (block) => named(block).join() === block.speaker) >= MOST) return true;
  // The clock and the place run on from speaker to speaker, even in blocks that are otherwise their own.
  const readings = blocks.map(({ speaker, text }) => ({
    speaker,
    fields: readFields(text).filter(({ name }) => !namesSetting(name)),
  }));
  const source = followsFrom(readings);
  if (source) return source === 'own';
  if (share(blocks, (block) => named(block).length === speakers.length) >= MOST) return false;
  return share(readings, ({ fields }) => fields.some(({ name }) => namesPersonal(name))) >= HALF;
}
