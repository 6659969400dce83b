/**
 * Returns a function that rewrites the texts of one request, in order, so that the memory stands at the first
 * `{{winnow_memory}}` and at no other. `expansions` are what the macro has given: SillyTavern expands a card and a
 * system prompt before the request is planned, so those may hold the memory of the request before.
 */
export function memoryOnce(memory: string, expansions: Iterable<string>): (text: string) => string {
  // The option "Collapse Consecutive Newlines" may have been over it.
  const forms = [...expansions].flatMap((text) => [text, text.replace(/\n+/g, '\n')]).filter((form) => form !== '');
  let left = memory;
  const rewrite = (text: string): string => {
    const [first] = forms
      .map((form) => ({ at: text.indexOf(form), length: form.length }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at || b.length - a.length);
    if (!first) return text;
    const upToHere = text.slice(0, first.at) + left;
    left = '';
    return upToHere + rewrite(text.slice(first.at + first.length));
  };
  return rewrite;
}
