/** The marks that a connection's own template puts around the model's thoughts. */
export interface ReasoningMarks {
  prefix: string;
  suffix: string;
}

const NAME = String.raw`(?:\w+:)?(?:(?:inner|internal)[_ -])?(?:think(?:ing)?|thoughts?|thought[_ -]process|reason(?:ing)?|reflection|analysis|scratch_?pad|monologue|plan(?:ning)?|cot)`;

const OPENS = [
  String.raw`<\|?${NAME}\|?(?: [^<>\n]*)?>`,
  String.raw`\[${NAME}\]`,
  `◁${NAME}▷`,
  String.raw`<\|(?:begin_of|start)_${NAME}\|>`,
  String.raw`<\|channel\|?>\s*${NAME}`,
  String.raw`^analysis(?=\S[^]*assistantfinal)`,
  String.raw`^thinking\.\.\.$`,
];
const CLOSES = [
  String.raw`<\|?/${NAME}\|?>`,
  String.raw`\[/${NAME}\]`,
  `◁/${NAME}▷`,
  String.raw`<\|end_(?:of_)?${NAME}\|>`,
  String.raw`<channel\|>`,
  String.raw`<\|channel\|>\s*final\s*<\|message\|>`,
  'assistantfinal',
  String.raw`^\.\.\.done thinking\.?`,
];
const MARK = new RegExp(`(${CLOSES.join('|')})|${OPENS.join('|')}`, 'gim');

/** Thoughts in a container that other text may use too, so that its end alone says nothing. */
const CONTAINED = [
  new RegExp(String.raw`\x60{3}${NAME}\n[^]*?(?:\x60{3}|$)`, 'gi'),
  new RegExp(String.raw`<details[^<>]*>\s*<summary>\W*${NAME}\b[^]*?(?:</details>|$)`, 'gi'),
];

/** Thoughts under a heading of their own, which last until the answer's heading. */
const THOUGHT_HEADING =
  /^[#*_>\s]*(?:thinking(?: process)?|thoughts?(?: process)?|reasoning|analysis|chain of thought|思考过程|思考|推理)[*_ ]*(?:[:：\n]|\.{3}|…)/i;
/** One paragraph after this label may as well be the answer, so its voice decides. */
const LABELLED_PARAGRAPH = /^\W*analysis\W*: *[^\n]+$/i;
const ANSWER_HEADING =
  /^[#*_ ]*(?:(?:(?:final )?(?:answer|response|output|summary|recap|record)|最终答案|回答|总结|摘要)[*_ ]*(?:[:：][*_]*|$)|(?=title[*_]*:))/gim;

/** A chat template's control tokens, and the tags that some models put around their answer. */
const FRAME =
  /<\|start\|>assistant|<\|[\w▁]+\|>|<(?:end_of_turn|turn\||\/s)>|<\/?(?:answer|response|output|final|record|recap|summary)>/gi;

function withoutMarked(reply: string): string {
  let answer = '';
  let from: number | undefined = 0;
  for (const mark of reply.matchAll(MARK)) {
    const closes = mark[1] !== undefined;
    // A closing mark with no opening one: the prompt opened the thought, so all before it is thought.
    if (from !== undefined) answer = closes ? '' : answer + reply.slice(from, mark.index);
    from = closes ? mark.index + mark[0].length : undefined;
  }
  return from === undefined ? answer : answer + reply.slice(from);
}

function withoutHeaded(reply: string): string {
  if (!THOUGHT_HEADING.test(reply)) return reply;
  const heading = Array.from(reply.matchAll(ANSWER_HEADING)).at(-1);
  if (heading) return reply.slice(heading.index + heading[0].length);
  return LABELLED_PARAGRAPH.test(reply.trim()) ? reply : '';
}

/** Rewrites a connection's own marks as `<think>` tags, if the reply opens with them. */
export function withCommonMarks(reply: string, marks: ReasoningMarks): string {
  const [prefix, suffix] = [marks.prefix.trim(), marks.suffix.trim()];
  const text = reply.trimStart();
  if (prefix === '' || suffix === '' || !text.startsWith(prefix)) return reply;
  return `<think>${text.slice(prefix.length).replace(suffix, '</think>')}`;
}

/** A model that is stuck writes spaces or marks by the thousand, over which every later check would be slow. */
const RUN = /([^\p{L}\p{N}]{40})[^\p{L}\p{N}]{40,}(?=[^\p{L}\p{N}]{40})/gu;

/** The reply without reasoning: closed, never closed, or opened by the prompt and only closed here. */
export function withoutReasoning(reply: string): string {
  const uncontained = CONTAINED.reduce((text, form) => text.replace(form, ''), reply.replace(RUN, '$1'));
  return withoutHeaded(withoutMarked(uncontained).replace(FRAME, '')).trim();
}
