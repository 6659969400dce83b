import { t } from '../i18n';
import { ModelError } from './modelError';

/** The model answered, but not with what was asked. */
export class BadReply extends ModelError {
  /** @param starved It may have run out of tokens while reasoning. */
  constructor(
    message: string,
    readonly starved = false,
  ) {
    super('bad_reply', message);
  }
}

const REASONING_TAG = /<(\/?)(?:think|thinking|thought|reasoning)>/gi;

/** The reply without reasoning: closed, never closed, or opened by the prompt and only closed here. */
function withoutReasoning(reply: string): string {
  let answer = '';
  let from: number | undefined = 0;
  for (const tag of reply.matchAll(REASONING_TAG)) {
    if (tag[1]) {
      if (from !== undefined) answer = '';
      from = tag.index + tag[0].length;
    } else {
      if (from !== undefined) answer += reply.slice(from, tag.index);
      from = undefined;
    }
  }
  return (from === undefined ? answer : answer + reply.slice(from)).trim();
}

const ERROR_PAGE = [
  /^<(?:!doctype|\?xml|html|head|body|title|h1|center)\b/i,
  /^\{\s*"(?:error|detail)"\s*:/i,
  /^\W{0,4}(?:(?:proxy|api|upstream|server) error\b|error\s*(?::|[45]\d\d\b)|internal server error|bad gateway)/i,
  /^(?:http\S* )?[45]\d\d\W{1,3}(?:bad|unauthori|forbidden|not found|too many|internal|service|gateway)/i,
];

/** A recap tells of others in the past tense, so one that opens with the model's own regrets is none. */
const REFUSAL = [
  /^(?:unfortunately|sorry|i(?:['’]m| am) (?:\w+ )?(?:sorry|afraid)|i (?:must )?apologi[sz]e|my apologies)\b[^.!?]{0,30}[.!]? ?\b(?:i|as an ai|this (?:request|content))\b/i,
  /^(?:as an? (?:ai|language model)|i (?:must|have to) (?:\w+ )?(?:decline|refuse)|i refuse)\b/i,
  /^i(?: can(?:['’]|no| no)t| won['’]t| will not|(?:['’]m| am) (?:unable|not able|not going) to| do(?:n['’]| no)t feel comfortable|(?:['’]m| am) not comfortable) (?:\w+ )?(?:help|assist|summar|continu|compl[ye]|provid|fulfil|creat|generat|writ|engag|produc|process|participat|do th|be able)/i,
  /^(?:this|that|your) (?:request|content) (?:violates|goes against|is against)/i,
  /^(?:(?:很|非常)?抱歉|对不起|對不起|作为一?个?(?:AI|人工智能)|我(?:无法|無法|不能)(?:协助|帮|提供|满足|继续|总结)|申し訳(?:ありません|ございません)|죄송하지만|죄송합니다)/,
  /^(?:lo siento|je suis désolée?|désolée?|es tut mir leid|desculpe|sinto muito|mi dispiace|извините|к сожалению),? (?:pero|mais|aber|mas|ma|но|я|no|je|ich|não|non)\s/i,
];

/** The answer in a reply. Throws when there is none, or when it is an error page. */
export function readAnswer(reply: string): string {
  const answer = withoutReasoning(reply);
  if (reply.trim() === '') throw new BadReply(t`The model's reply was empty.`, true);
  if (answer === '') throw new BadReply(t`The model's reply was only reasoning.`, true);
  if (ERROR_PAGE.some((form) => form.test(answer))) throw new BadReply(t`The model's reply was an error page.`);
  return answer;
}

/** The recap in a reply. `inputLength` is that of the text it should shorten. Throws when the reply is no recap. */
export function readRecap(reply: string, inputLength: number): string {
  const recap = readAnswer(reply);
  const opening = recap.slice(0, 300).replace(/^[*_\s]+/, '');
  if (REFUSAL.some((form) => form.test(opening))) throw new BadReply(t`The model refused: ${opening.slice(0, 120)}`);
  if (recap.length >= inputLength) throw new BadReply(t`The model's reply was no shorter than its input.`);
  return recap;
}
