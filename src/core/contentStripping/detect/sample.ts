/** The newest replies show the card's present blocks. */
const NEWEST = 60;
/** Stretches of older ones show those that it printed before. They are unbroken, to show how often a block comes. */
const OLDER_STRETCHES = 6;
const STRETCH = 10;

/** The replies that shapes are learned from, in order. More would cost time and show nothing new. */
export function repliesToLearnFrom(replies: readonly string[]): readonly string[] {
  const older = replies.length - NEWEST;
  if (older <= OLDER_STRETCHES * STRETCH) return replies;
  const starts = Array.from({ length: OLDER_STRETCHES }, (_, i) => Math.floor((i * older) / OLDER_STRETCHES));
  return [...starts.flatMap((start) => replies.slice(start, start + STRETCH)), ...replies.slice(older)];
}
