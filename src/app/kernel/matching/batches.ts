/**
 * The worker's time limit is for one batch. This size is small enough that a pattern which is only slow, such as
 * `.*HP.*` on long paragraphs, stays well inside it, and large enough that the trips to the worker do not count.
 */
const BATCH_CHARACTERS = 20_000;
/** What handling a text costs apart from its length, so that a batch of very short texts ends too. */
const CHARACTERS_PER_TEXT = 50;

/** Splits items into batches for the worker, each item with its text. A text is not read before its batch is due. */
export function* batches<T>(items: Iterable<T>, read: (item: T) => string): Generator<Map<T, string>> {
  let batch = new Map<T, string>();
  let size = 0;
  for (const item of items) {
    const text = read(item);
    batch.set(item, text);
    size += text.length + CHARACTERS_PER_TEXT;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    batch = new Map();
    size = 0;
  }
  if (size > 0) yield batch;
}
