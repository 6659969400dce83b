import { continuity, readBlock, type Sheet } from '../copies/sheet';
import { HALF, MOST, share, unique } from './stats';
import { namesPersonal, namesSetting } from './vocabulary';

/** Chance alone makes a few values agree, so one side must lead by this factor. */
const CLEAR_LEAD = 1.5;

/** Whether, in a group, each speaker's block is about that speaker, so that another's does not replace it. */
export function describesSpeakers(blocks: readonly { speaker: string; text: string }[]): boolean {
  const speakers = unique(blocks.map(({ speaker }) => speaker)).filter(Boolean);
  if (speakers.length < 2) return false;
  const named = (text: string): string[] =>
    speakers.filter((speaker) => text.toLowerCase().includes(speaker.toLowerCase().split(' ')[0] ?? ''));
  if (share(blocks, ({ speaker, text }) => named(text).join() === speaker) >= MOST) return true;
  // Whose values does a block follow on from: its own speaker's last, or those of whoever spoke just before?
  const lead = { own: 0, shared: 0 };
  const lastOf = new Map<string, Sheet>();
  const sheets = blocks.map(({ speaker, text }, i) => {
    const sheet = readBlock(text, speaker);
    // The clock and the place run on from speaker to speaker, even in blocks that are otherwise their own.
    const values = new Map([...sheet.values()].filter(([field]) => !namesSetting(field)));
    sheet.values = () => values;
    const [own, other] = [lastOf.get(speaker), lastOf.get(blocks[i - 1]?.speaker ?? '')];
    const difference = own && other ? (continuity(sheet, own) - continuity(sheet, other)) * values.size : 0;
    lead[difference > 0 ? 'own' : 'shared'] += Math.abs(difference) || 0;
    lastOf.set(speaker, sheet);
    return sheet;
  });
  if (Math.max(lead.own, lead.shared) > (Math.min(lead.own, lead.shared) + 1) * CLEAR_LEAD)
    return lead.own > lead.shared;
  if (share(blocks, ({ text }) => named(text).length === speakers.length) >= MOST) return false;
  return share(sheets, ({ labels }) => labels.some(namesPersonal)) >= HALF;
}
