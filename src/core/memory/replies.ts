// Judges a reply by its form, ending, voice and overlap with the scene. The model is not asked to judge it, because a
// small one rejects good and bad recaps alike.
import { t } from '../i18n';
import { estimateTokens } from '../tokens';
import { endingOf, isLoop } from './judge/ending';
import { readForm, type ReplyForm, type Layout, type Parts } from './judge/form';
import { overlapOf, type Material } from './judge/overlap';
import { withoutReasoning } from './judge/reasoning';
import { voiceOf } from './judge/voice';
import { ModelError } from './modelError';

export interface ModelReply {
  text: string;
  /** Why the model stopped, where the provider says. */
  finish?: 'done' | 'length' | 'filter';
}

export interface WrittenRecap extends Parts {
  /** Why the user should look at this recap. */
  doubt?: string;
}

/** What a reply is judged against. */
export interface Asked extends Material {
  /** The user wrote the prompt, which may ask for another language, voice or form. */
  custom: boolean;
  /** What the prompt asks for beside the recap, if anything. */
  form?: ReplyForm;
}

/** The model answered, but not with what was asked. */
export class BadReply extends ModelError {
  /** @param starved It may have run out of tokens, so a higher reply limit may help. */
  constructor(
    message: string,
    readonly starved = false,
  ) {
    super('bad_reply', message);
  }
}

const ERROR_PAGE = [
  /^<(?:!doctype|\?xml|html|head|body|h1|center)\b/i,
  /^\{\s*"(?:error|detail)"\s*:/i,
  /^\W{0,4}(?:(?:proxy|api|upstream|server) error\b|error\s*(?::|[45]\d\d\b)|internal server error|bad gateway)/i,
  /^(?:http\S* )?[45]\d\d\W{1,3}(?:bad|unauthori|forbidden|not found|too many|internal|service|gateway)/i,
];
/** "Sure! Here is the summary:" before a recap, "Let me know if…" after it, and a code fence around it. */
const WRAPPING = [
  /^(?:[^\n"“]{0,160}[,.!] )?[*_]*(?:here(?:['’]s| is)|below is) [^\n:.]{0,160}:[*_]*\s*(?:---\s*)?/i,
  /^[^\n\d]{8,120}[:：]\n\n/,
  /\n\s*(?:---\s*)?[*_([]*(?:let me know|(?:i )?hope th|would you like|word count|\d+ words)[^\n]*$/i,
  /^```\w*\n|\n```$/g,
];
/** A true recap of a short scene may outgrow it, as prose is longer than dialogue. That costs a few tokens. */
const SHORT_SCENE = { tokens: 400, growth: 2, leastAllowed: 80 };
/**
 * The shares of a reply's terms that its material has. Under `akin` it is about something else, from `retells` on it
 * tells the same events, and from `close` on it does so in the material's own words.
 */
const SHARE = { akin: 0.1, retells: 0.28, close: 0.42 };
/** How much of a bad reply an error quotes. */
const QUOTED_LENGTH = 120;

/** The reply's text. Throws when the provider says that it is not all of it. */
export function wholeText({ text, finish }: ModelReply): string {
  if (finish === 'filter') throw new ModelError('filtered', t`The provider's content filter stopped the reply.`);
  if (finish !== 'length') return text;
  throw withoutReasoning(text) === ''
    ? new BadReply(t`The model's reply was only reasoning: it used up the reply limit before it answered.`, true)
    : new BadReply(t`The model's reply was cut off at the reply limit.`, true);
}

/** The answer in a reply. Throws when there is none, or when it is an error page. */
export function readAnswer(reply: string): string {
  const answer = withoutReasoning(reply);
  if (reply.trim() === '') throw new BadReply(t`The model's reply was empty.`, true);
  if (answer === '') throw new BadReply(t`The model's reply was only reasoning.`, true);
  if (ERROR_PAGE.some((form) => form.test(answer))) throw new BadReply(t`The model's reply was an error page.`);
  return answer;
}

/** Counted in tokens, since a recap in English has more letters than its scene in Chinese. */
function isTooLong(text: string, source: Material): boolean {
  const [size, input] = [estimateTokens(text), estimateTokens(source.text)];
  if (size < input) return false;
  // Recaps are merged only to save room, and have no speakers.
  if (source.speakers.length === 0 || input > SHORT_SCENE.tokens) return true;
  return size > Math.max(input * SHORT_SCENE.growth, SHORT_SCENE.leastAllowed);
}

/** Whether the whole source came back. An echo of the prompt ends with the form, which would pass for the recap. */
const isEcho = (answer: string, source: Material): boolean =>
  answer.length >= source.text.length && source.text.split('\n').every((line) => answer.includes(line.trim()));

/** Throws if the recap was cut off, and returns a doubt if it may have been. */
function checkEnding({ text, headed, listed }: Layout, { finish }: ModelReply): string | undefined {
  // A list after the recap shows that the recap is whole.
  if (listed) return undefined;
  const ending = endingOf(text);
  // SillyTavern does not say why Gemini stopped, so there the text alone must show that it came to its end.
  const isVouchedFor = finish === 'done';
  if (ending === 'broken' || (ending === 'open' && !isVouchedFor))
    throw new BadReply(t`The model's reply was cut off before its end.`, true);
  const mayBeCut = ending === 'open' || (!isVouchedFor && (ending === 'list' || headed === true));
  return mayBeCut ? t`The model's reply may have been cut off.` : undefined;
}

/** Throws if the text is no recap of the material, and returns a doubt if it may not be. */
function checkContent({ text, headed }: Layout, asked: Asked): string | undefined {
  const quoted = text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text;
  const { named, shared, share, slight } = overlapOf(text, asked);
  const { personal, staged, onTask } = voiceOf(text, asked);
  if (!slight && isLoop(text)) throw new BadReply(t`The model's reply repeated itself.`);
  const retells = share >= SHARE.retells;
  const isAkin = shared > 1 && share >= SHARE.akin;
  // The user's own prompt may ask for a diary, or for another language.
  if (asked.custom && retells && !staged && !(personal && onTask)) return undefined;
  // Another voice is only doubted in a reply that is plainly about the scene. One that ignores the form must show more.
  const isExcused = asked.custom
    ? retells || (!onTask && (named || isAkin))
    : share >= (headed || !asked.form ? SHARE.retells : SHARE.close);
  if (staged && (!isExcused || (personal && !asked.custom)))
    throw new BadReply(t`The model carried on the role-play instead of summing it up: ${quoted}`);
  if (personal ? !isExcused : onTask && !isAkin && !slight)
    throw new BadReply(t`The model refused, or answered with something other than a recap: ${quoted}`);
  if (staged || personal) return t`This may be role-play or the model's own remark, and no recap.`;
  if (retells || slight) return undefined;
  if (named || isAkin || asked.custom || (headed && shared > 0)) return t`This recap shares few words with its scene.`;
  throw new BadReply(t`The model's reply does not seem to be about this scene: ${quoted}`);
}

function layoutOf(reply: string, { form }: Asked): Layout {
  const answer = WRAPPING.reduce((text, wrapping) => text.replace(wrapping, '').trim(), reply);
  return form ? readForm(answer, form) : { text: answer };
}

/** The recap in a reply, with a doubt if the user should look at it. Throws a `ModelError` if the reply has none. */
export function readRecap(reply: ModelReply, asked: Asked): WrittenRecap {
  const full = layoutOf(withoutReasoning(reply.text), asked);
  // A reply that stops within its list still has a whole recap. Only its last line is lost.
  const isListCut = full.listed === true && (reply.finish === 'length' || (!reply.finish && full.midLine === true));
  const answer = readAnswer(isListCut ? reply.text : wholeText(reply));
  const layout = isListCut ? layoutOf(answer.split('\n').slice(0, -1).join('\n'), asked) : full;
  const { text, title, facts, lines } = layout;
  if (!/[\p{L}\p{N}]/u.test(text)) throw new BadReply(t`The model's reply was empty.`, true);
  if (isEcho(answer, asked) || isTooLong(text, asked))
    throw new BadReply(t`The model's reply was no shorter than its input.`);
  const doubts = [checkContent(layout, asked), checkEnding(layout, reply)];
  const doubt = doubts.find(Boolean) ?? (isListCut ? t`The list after this recap was cut off.` : undefined);
  return { text, title, facts, lines, doubt };
}
