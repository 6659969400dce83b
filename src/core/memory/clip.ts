import { estimateTokens } from '../tokens';

/** The start or the end of a text, within about `tokens`, with an ellipsis in place of the rest and of a split word. */
export function clip(text: string, tokens: number, keep: 'start' | 'end'): string {
  const size = estimateTokens(text);
  if (size <= tokens) return text;
  const characters = Array.from(text);
  const length = Math.max(1, Math.floor((characters.length * tokens) / size));
  const kept = (keep === 'start' ? characters.slice(0, length) : characters.slice(-length)).join('');
  return keep === 'start' ? `${kept.replace(/\s\S{0,20}$/, '')}…` : `…${kept.replace(/^\S{0,20}\s/, '')}`;
}
