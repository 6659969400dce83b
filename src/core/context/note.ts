/** Whether the host sends the author's note, and the lore that is placed beside it. An `interval` of 0 is off. */
export const isNoteDue = (interval: number, userMessages: number): boolean =>
  interval === 1 || (interval > 0 && userMessages > 0 && userMessages % interval === 0);
