import { t } from '../../i18n';
import { cutOff, throughCloser } from './source';
import { atEnd, between, type Preset } from './preset';

const NESTING = 4;

/** A pair with its content, or a cut-off copy that no story follows. An opener in backticks is being quoted. */
function wrapped(opener: string, closer: string, cut = true): string {
  const [open, close] = [`(?<!\`)${opener}`, `(?<! \`)${closer}`];
  const closed = throughCloser(open, `(?!${open}|${close})[^]`, close, NESTING);
  return cut ? `${open}(?:${closed}|${cutOff(open)})` : open + closed;
}

const ATTRIBUTES = String.raw`(?: open)?(?: [\w-]+=[^<>\n]*| )?`;

export const imgTags: Preset = {
  id: 'img-tags',
  name: () => t`Image tags`,
  // A quote opens a value only after `=`, and no value reaches into the next image. An image inside an unclosed one
  // stays, since removing it could complete the outer tag for a second strip.
  pattern: String.raw`<img(?=[\s/>])(?<!(?:\x60|<img(?:[^<>"\n]|"[^"<\n]*"|\n(?=[ \t]*[\w-]+=))*(?:\r?\n[ \t]*)?|="[^"<\n]*|='[^'<\n]*)<img)(?:=\s*"(?:(?!<img)[^"\n])*"|=\s*'(?:(?!<img)[^'\n])*'|=(?!\s*["'])|[^<>=\n]|\n(?=[ \t]*(?:[\w-]+=|\/?>)))*>`,
  flags: 'gi',
  keep_latest: 0,
  removes: [
    between('<img src="mill.png">'),
    between('<img alt="three > two" src=\'a>b.png\' />'),
    between('<IMG\n  src=mill.png\n  width="300"\n>'),
  ],
  keeps: ['<imgur> is not an image.', '<img src="mill\n\n"Five is > three," she says.', 'Type `<img>` there.'],
};

const ORNAMENT = String.raw`\u2500-\u257F\u25A0-\u25FF★☆♠-♧⚜✢-❋❖❡❥-❧⋆⊹⟡⁂※༺༻꧁꧂`;
const FILLER = String.raw`\-=_~*+·•°˚｡∘⊰⊱.:\uFE0E\uFE0F \t`;

export const decorativeSeparators: Preset = {
  id: 'decorative-separators',
  aliases: ['decorative'],
  name: () => t`Decorative separators`,
  caution: () => t`It also removes ornaments that mark a change of scene, and the top and bottom of drawn boxes.`,
  // Markdown's own rules, `***` and `---`, mark scene changes and stay.
  pattern: `^[${FILLER}]*[${ORNAMENT}][${ORNAMENT}${FILLER}]*$`,
  flags: 'gm',
  keep_latest: 0,
  removes: [between('✦ ❧ ✦'), between('═══════════'), between('~*~ ❦ ~*~'), between('  ◆◇◆  ')],
  keeps: ['A star ★ is scratched into the lintel.', 'They slept.\n\n***\n\nMorning came.', '✦ Chapter Two ✦', '...'],
};

const THINKING = '(?:think(?:ing)?|reasoning)';

export const thinking: Preset = {
  id: 'thinking',
  name: () => t`Thinking tags`,
  pattern: wrapped(`<${THINKING}${ATTRIBUTES}>`, `</${THINKING}>`),
  flags: 'gi',
  keep_latest: 0,
  removes: [
    between('<think>\nShe is wary.\n\nKeep the pace slow.\n</think>'),
    between('<Thinking>Plan the scene.</Thinking>'),
    atEnd('<think>\nShe is at the mi'),
  ],
  keeps: ['<think>\nShe is wary\n\nThe door opens.', 'I think <so>.', 'He types `<think>` and then `</think>`.'],
};

export const details: Preset = {
  id: 'details',
  name: () => t`Collapsible details`,
  caution: () => t`It removes every folded section, even one that holds a letter, a summary or story.`,
  pattern: wrapped(`<details${ATTRIBUTES}>`, '</details>'),
  flags: 'gi',
  keep_latest: 1,
  removes: [
    between('<details><summary>Stats</summary>\nHP: 97\n</details>'),
    between('<details open><summary>Party</summary><details><summary>Mira</summary>HP: 9</details></details>'),
    atEnd('<details><summary>Stats</summary>\nHP: 9'),
  ],
  keeps: ['<details><summary>Stats</summary>\nHP: 9\n\nThe door opens.', 'Spare me the details.'],
};

export const htmlComments: Preset = {
  id: 'html-comments',
  name: () => t`HTML comments`,
  pattern: wrapped('<!--', '-->'),
  flags: 'g',
  keep_latest: 1,
  removes: [between('<!-- day=3; mood=wary -->'), between('<!--\nhp > 3\n-->'), atEnd('<!-- day=3; mo')],
  keeps: ['<!-- day=3\n\nThe door opens.', 'The arrow --> points north.'],
};

function note(open: string, close: string): string {
  const plain = String.raw`[^${open}${close}\n]|\n(?![ \t\r]*\n)`;
  const opening = String.raw`[ *]{0,3}OOC[ *]{0,3}(?:[:：–—-]|note:)`;
  return `${open}(?=${open}?${opening})${throughCloser(open, plain, close, NESTING)}`;
}

export const ooc: Preset = {
  id: 'ooc',
  name: () => t`Out-of-character notes`,
  pattern: String.raw`(\*{1,2}(?=[([]))?(?:${note('\\(', '\\)')}|${note('\\[', '\\]')}(?!\())\1|(?:\*\*)?OOC(?<=(?:^|[)\]>]\*{0,2})[ \t]*(?:\*\*)?OOC)(?:\*\*)?:.*$|${wrapped('<ooc>', '</ooc>', false)}`,
  flags: 'gim',
  keep_latest: 1,
  removes: [
    between('(OOC: Shall we skip ahead (to dawn)?)'),
    between('((OOC: back in five))'),
    between('*[OOC: Tell me if this is too slow.]*'),
    between('OOC: Shall we skip ahead?'),
    between('<ooc>Shall we skip ahead?</ooc>'),
  ],
  keeps: ['(She does not say so.)', '(OOC: cut off\n\nThe door (barred) opens.', '[OOC: the rules](url)'],
};
