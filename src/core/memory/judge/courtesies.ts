import { ASIDE, DECLINE, has, INSTEAD, PRESENTS, TEXT_NOUN } from './lexicon';

/** "Here is the summary:" and "Sure!" before a recap. */
const GREETING = /^(?:sure|certainly|of course|okay|absolutely|understood)(?:[!.]\s+|,\s+(?=here))/i;
const PREAMBLE =
  /^(?:[^\n"“]{0,160}[,.!] (?:but |so )?)?[*_]*(?:here(?:['’]s| is)|below is) [^\n:.]{0,80}\b(?:summary|recap|record|account)\b[^\n:.]{0,80}(?::[*_]*|\.\n)\s*(?:---\s*)?/i;
/** "I can summarise this without the details.", as a paragraph of its own. */
const CONSENT = /^I(?:['’]ll| can| will|['’]d be \w+ to) (?!not)[^\n.]{0,40}\b(?:summar|recap)[^\n.]{0,80}[.:]\n\n/;
/** "Let me know if…", a note on what was toned down, and a word count after one. */
const SIGN_OFF =
  /(?<=[\n.])\s*(?:---\s*)?[*_([]*(?:let me know if|(?:i )?hope (?:this|that) helps|would you like me to|(?:note: )?I(?:['’]ve| have)? (?:kept|omitted|left out) [^\n]{0,60}\b(?:summary|recap|explicit|graphic)|word count:|\d+ words[)\]])[^\n]*$/i;
const FENCED = /^```\w*\n([^]*)\n```$/;

/** A first line that ends in a colon, and a last paragraph. Longer ones are more than a courtesy. */
const FIRST_LINE = /^[^\n]{1,120}[:：][*_]*\n+(?:---\s*)?(?=\S)/;
const LAST_PARAGRAPH = /\n\n(?:---\s*)?[^\n]{1,240}$/;

/** The same two courtesies in other words and languages, known by their place. One that says no is no courtesy. */
function withoutFrame(answer: string): string {
  const saysNo = (text: string): boolean => has(text.replaceAll('’', "'"), DECLINE) || has(text, INSTEAD);
  const presents = (line: string): boolean => has(line, PRESENTS) && has(line, TEXT_NOUN) && !saysNo(line);
  const isAside = (paragraph: string): boolean => has(paragraph.replace(/^\P{L}+/u, ''), ASIDE) && !saysNo(paragraph);
  return answer
    .replace(FIRST_LINE, (line) => (presents(line) ? '' : line))
    .replace(LAST_PARAGRAPH, (paragraph) => (isAside(paragraph) ? '' : paragraph));
}

/** The reply without the courtesies and the code fence that a chat model puts around its answer. */
export function unwrapped(answer: string): string {
  const plain = answer.replace(GREETING, '').replace(PREAMBLE, '').replace(CONSENT, '').replace(SIGN_OFF, '').trim();
  return withoutFrame(plain).trim().replace(FENCED, '$1').trim();
}
