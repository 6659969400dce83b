import * as openai from '/scripts/openai.js';
import type { BuiltRequest } from '../../app/kernel/ports/request';
import { asJoinedIn, countDropped } from '../../core/context/builtText';
import { costOfAll, type Entry } from '../../core/context/entry';
import { isInHead, type Injected } from '../../core/context/injections';
import { context } from '../context';
import { readWire, type WireMessage } from '../cost/wire';
import type { Offer } from './offer';
import { restPartsOfBuilt, usersTexts } from './restParts';
import { asTextItem } from './tokens';

/** What the host is about to send: a string for text back ends, messages for Chat Completion. */
export interface GenerateData {
  prompt?: string | WireMessage[];
  input?: string;
}

/** The pieces that the host joins into a text prompt. */
export interface TextParts {
  storyString?: string;
  mesExmString?: string;
}

/** The messages that the host was given to send, in its order. */
type GivenHistory = readonly Entry[];
/** What Chat Completion and Text Completion each find out in their own way. */
type Inspected = Omit<BuiltRequest, 'parts' | 'expected'>;

function inspectMessages(prompt: WireMessage[], history: GivenHistory): Inspected {
  const text = prompt
    .map(readWire)
    .map((message) => `${message.role}\n${message.text}\n`)
    .join('');
  const manager = openai.promptManager;
  // The prompt manager numbers the history from 1 and lists only what fitted, so a first one means that all did.
  const complete = manager?.messages?.flatten().some(({ identifier }) => identifier?.endsWith('chatHistory-1'));
  const dropped = complete ? 0 : countDropped(history, text);
  const examples = context().powerUserSettings.pin_examples ? 0 : manager?.tokenHandler.getCounts().dialogueExamples;
  const tokens = (manager?.tokenUsage ?? 0) - (examples ?? 0);
  return {
    text,
    dropped,
    add(missing) {
      const asMessage = ({ text: content, place }: Injected): WireMessage => ({ role: place.role, content });
      prompt.splice(-1, 0, ...missing.filter((each) => !isInHead(each)).map(asMessage));
      prompt.splice(prompt[0]?.role === 'system' ? 1 : 0, 0, ...missing.filter(isInHead).map(asMessage));
    },
    tokensAround: async (_, cost) => tokens - (await costOfAll(history.slice(dropped), cost)),
  };
}

function inspectText(
  data: GenerateData,
  { storyString = '', mesExmString = '' }: TextParts,
  history: GivenHistory,
): Inspected {
  const key = typeof data.prompt === 'string' ? 'prompt' : 'input';
  const text = typeof data.prompt === 'string' ? data.prompt : (data.input ?? '');
  const dropped = countDropped(history, text);
  const joined = asJoinedIn(text);
  const examples = context().powerUserSettings.pin_examples ? '' : joined(mesExmString);
  return {
    text,
    dropped,
    add(missing) {
      // At the end of the story string, they are still inside the instruct template's system turn.
      const story = joined(storyString).trim();
      const at = story !== '' && text.includes(story) ? text.indexOf(story) + story.length : 0;
      const added = missing.map((each) => each.text).join('\n');
      data[key] = at > 0 ? `${text.slice(0, at)}\n${added}${text.slice(at)}` : `${added}\n${text}`;
    },
    // The host counts each message alone, which comes to more than their share of the joined text.
    async tokensAround(count, cost) {
      let rest = text.replace(examples, '');
      const rewritten: Entry[] = [];
      for (const entry of history.slice(dropped)) {
        const item = joined(asTextItem(entry.text, entry.message));
        if (rest.includes(item)) rest = rest.replace(item, '');
        else rewritten.push(entry);
      }
      return (await count(rest)) - (await costOfAll(rewritten, cost));
    },
  };
}

export function inspectRequest(
  data: GenerateData,
  pieces: TextParts | undefined,
  offer: Offer | undefined,
): BuiltRequest {
  const history = offer?.history() ?? [];
  const parts = restPartsOfBuilt();
  return {
    ...(Array.isArray(data.prompt) ? inspectMessages(data.prompt, history) : inspectText(data, pieces ?? {}, history)),
    parts,
    expected: [...usersTexts(parts), offer?.quotedText ?? ''],
  };
}
