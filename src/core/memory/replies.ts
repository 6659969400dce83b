import { t } from '../i18n';
import { estimateTokens } from '../tokens';
import { unwrapped } from './judge/courtesies';
import { endingOf, isLoop } from './judge/ending';
import { readLayout, type Layout } from './judge/layout';
import { isAbout, isTelling, overlapOf, type Source } from './judge/overlap';
import { withoutReasoning } from './judge/reasoning';
import { wrongVoiceOf } from './judge/voice';
import { ModelError } from './modelError';

export interface ModelReply {
  text: string;
  /** Why the model stopped, where the provider says. */
  finish?: 'done' | 'length' | 'filter';
}

export interface Written extends Layout {
  /** Why the user should look at this recap. */
  doubt?: string;
}

/** What a reply is judged against. */
export interface Asked extends Source {
  /** The user wrote the prompt, which may ask for another language, voice or form. */
  custom: boolean;
  /** The prompt asks for a title and facts. */
  titled: boolean;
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
  /^<(?:!doctype|\?xml|html|head|body|title|h1|center)\b/i,
  /^\{\s*"(?:error|detail)"\s*:/i,
  /^\W{0,4}(?:(?:proxy|api|upstream|server) error\b|error\s*(?::|[45]\d\d\b)|internal server error|bad gateway)/i,
  /^(?:http\S* )?[45]\d\d\W{1,3}(?:bad|unauthori|forbidden|not found|too many|internal|service|gateway)/i,
];
/** A call of a tool that the model imagines it has. */
const TOOL_CALL =
  /^(?:<\W?(?:tool|function)[_▁ ]?(?:call|use)|\[TOOL_CALLS\]|\[?\{\s*"(?:name|tool|function)"\s*:[^]*"(?:arguments|parameters)")/i;
/** A true recap of a short scene may outgrow it, as prose is longer than dialogue. That costs a few tokens. */
const SHORT_SCENE = { tokens: 400, growth: 2, leastAllowed: 80 };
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

/** Something that speaks against a recap. Unless it is `sure`, a custom prompt may have asked for it. */
interface Fault {
  error: BadReply;
  sure: boolean;
}

function faultOf(text: string, reply: ModelReply, asked: Asked): Fault | 'thin' | undefined {
  const quoted = text.length > QUOTED_LENGTH ? `${text.slice(0, QUOTED_LENGTH)}…` : text;
  const overlap = overlapOf(text, asked);
  const voice = wrongVoiceOf(text, asked, overlap);
  const ending = endingOf(text, asked.text);
  const cutOff = new BadReply(t`The model's reply was cut off before its end.`, true);
  if (TOOL_CALL.test(text) || (isTelling(overlap) && isLoop(text))) {
    return { error: new BadReply(t`The model answered with something other than a recap: ${quoted}`), sure: true };
  }
  if (voice && (voice.sure || ending !== 'broken')) {
    const messages = {
      refusal: t`The model refused: ${quoted}`,
      talk: t`The model answered with something other than a recap: ${quoted}`,
      reasoning: t`The model's reply was only reasoning.`,
      role_play: t`The model carried on the role-play instead of summing it up: ${quoted}`,
    };
    return { error: new BadReply(messages[voice.kind], voice.kind === 'reasoning'), sure: voice.sure };
  }
  if (ending === 'broken') return { error: cutOff, sure: true };
  const about = isAbout(overlap);
  if (about === 'no') {
    return { error: new BadReply(t`The model's reply does not seem to be about this scene: ${quoted}`), sure: false };
  }
  // With no full stop, only the provider's word shows that the model had finished.
  if (ending === 'open' && (reply.finish !== 'done' || (overlap.terms === 0 && overlap.names > 0)))
    return { error: cutOff, sure: false };
  return about === 'perhaps' ? 'thin' : undefined;
}

/** Counted in tokens, since a recap in English has more letters than its scene in Chinese. */
function isTooLong(text: string, source: Source): boolean {
  const [size, input] = [estimateTokens(text), estimateTokens(source.text)];
  if (size < input) return false;
  // Recaps are merged only to save room, and have no speakers.
  if (source.speakers.length === 0 || input > SHORT_SCENE.tokens) return true;
  return size > Math.max(input * SHORT_SCENE.growth, SHORT_SCENE.leastAllowed);
}

/** Whether the whole source came back. An echo of the prompt ends with the form, which would pass for the recap. */
const isEcho = (answer: string, source: Source): boolean =>
  answer.length >= source.text.length && source.text.split('\n').every((line) => answer.includes(line.trim()));

/** The recap in a reply. Throws a `ModelError` unless it is whole and about its source. */
export function readRecap(reply: ModelReply, asked: Asked): Written {
  const answer = unwrapped(readAnswer(wholeText(reply)));
  const layout = asked.titled ? readLayout(answer) : { text: answer };
  if (!/[\p{L}\p{N}]/u.test(layout.text)) throw new BadReply(t`The model's reply was empty.`, true);
  if (isEcho(answer, asked) || isTooLong(layout.text, asked))
    throw new BadReply(t`The model's reply was no shorter than its input.`);
  // A model may balk only when it comes to the facts, and its record is then not the whole of the scene either.
  const facts = layout.facts?.join('\n') ?? '';
  const balks = /\bI\b/.test(facts) ? wrongVoiceOf(facts, asked, overlapOf(facts, asked)) : undefined;
  if (balks?.kind === 'refusal' && balks.sure) throw new BadReply(t`The model refused: ${facts}`);
  const fault = faultOf(layout.text, reply, asked);
  if (!fault) return layout;
  if (fault === 'thin') return { ...layout, doubt: t`This recap shares few words with its scene.` };
  if (fault.sure || !asked.custom) throw fault.error;
  return { ...layout, doubt: fault.error.message };
}
