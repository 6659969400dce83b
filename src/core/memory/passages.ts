import type { Moment } from '../status/storyTime';
import type { SceneObject } from './collectSceneObjects';

/** A message or a recap to be summarised. */
export type RecapInput = Partial<SceneObject> & {
  text: string;
  /** A recap's span of story time. */
  when?: string;
  /** The time and place in force at a message. */
  inForce?: Moment;
};

/** The messages as a template gets them: each change of time or place is shown once, where it happens. */
export function withMoments(passages: readonly RecapInput[]): (RecapInput & { moment: string })[] {
  let shown: Moment = {};
  return passages.map(({ inForce = {}, ...passage }) => {
    const time = inForce.time && inForce.time !== shown.time ? [`Time: ${inForce.time}`] : [];
    const place = inForce.place && inForce.place !== shown.place ? [`Place: ${inForce.place}`] : [];
    shown = { time: inForce.time ?? shown.time, place: inForce.place ?? shown.place };
    return { ...passage, moment: [...time, ...place].join('; ') };
  });
}

export const withSpan = ({ text, when }: RecapInput): string => (when ? `(${when}) ${text}` : text);

/** The passages as plain text, much as the default prompts show them. */
export const transcriptOf = (passages: readonly RecapInput[]): string =>
  withMoments(passages)
    .map(({ moment, ...passage }) => {
      const line = passage.name ? `${passage.name}: ${passage.text}` : withSpan(passage);
      return moment === '' ? line : `(${moment})\n${line}`;
    })
    .join('\n');

/** Cuts a text into about `count` equal parts, at a space where one is near, and never inside a character. */
export function slices(text: string, count: number): string[] {
  const size = Math.ceil(text.length / count);
  const parts: string[] = [];
  for (let from = 0; from < text.length;) {
    const part = text.slice(from, from + size);
    const space = from + size < text.length ? Math.max(part.lastIndexOf(' '), part.lastIndexOf('\n')) : -1;
    const whole = space > size * 0.9 ? part.slice(0, space + 1) : part.replace(/(?<=.)[\ud800-\udbff]$/s, '');
    parts.push(whole);
    from += whole.length;
  }
  return parts;
}
