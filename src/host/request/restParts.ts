// What the host will add to a request, read from its settings. No macro is run: some of them change variables.
import * as script from '/script.js';
import * as openai from '/scripts/openai.js';
import type { RestParts } from '../../app/kernel/ports/request';
import { isNoteDue } from '../../core/context/note';
import { estimateTokens } from '../../core/tokens';
import { context, type Card } from '../context';
import { isOwnInjection } from './injections';
import { cardsSentFor, cardTexts, largestMember, nextSpeaker } from './speaker';
import { isChatCompletion } from './tokens';

export const NOTE_KEY = '2_floating_prompt';
/** Injections that the host writes anew for each request, from things that are read here or counted as lore. */
const REWRITTEN =
  /^(?:2_floating_prompt|DEPTH_PROMPT|customDepthWI|customWIOutlet|PERSONA_DESCRIPTION|QUIET_PROMPT|__STORY_STRING__)/;
/** How the keys of `/inject` begin. */
const BY_SCRIPT = 'script_inject_';
const NOT_INJECTED = -1;
const TOKENS_PER_MESSAGE = 4;

/** The system prompt and the instructions after the history, which a card may replace, and the other fixed prompts. */
function prompts(card: Card | undefined): (string | undefined)[] {
  const { chatCompletionSettings: chat, powerUserSettings: user, groupId } = context();
  const orOwn = (preset: string | undefined, own: string | undefined, preferred: boolean): string | undefined =>
    own && preferred ? own.replace('{{original}}', () => preset ?? '') : preset;
  const system = (preset?: string): string | undefined =>
    orOwn(preset, card?.data?.system_prompt, user.prefer_character_prompt);
  const after = (preset?: string): string | undefined =>
    orOwn(preset, card?.data?.post_history_instructions, user.prefer_character_jailbreak);
  if (!isChatCompletion()) {
    const frame = user.context.story_string.replace(/\{\{.*?\}\}/g, '').trim();
    const { enabled, content, post_history } = user.sysprompt;
    return [frame, user.context.chat_start, ...(enabled ? [system(content), after(post_history)] : [])];
  }
  const manager = openai.promptManager;
  const enabled = manager?.getPromptsForCharacter(manager.activeCharacter, true) ?? [];
  return [
    ...enabled.map(({ identifier, content }) =>
      identifier === 'main' ? system(content) : identifier === 'jailbreak' ? after(content) : content,
    ),
    ...(groupId ? [chat.new_group_chat_prompt, chat.group_nudge_prompt] : [chat.new_chat_prompt]),
  ];
}

/** With `coming`, the request follows a user message that is not in the chat yet. */
export function sendsNote(coming: boolean): boolean {
  const { chat, chatMetadata } = context();
  return isNoteDue(chatMetadata.note_interval ?? 1, chat.filter(({ is_user }) => is_user).length + Number(coming));
}

function notes(card: Card | undefined): (string | undefined)[] {
  const { chatMetadata, extensionSettings } = context();
  if (chatMetadata.note_interval === 0) return [];
  const own = extensionSettings.note?.chara?.find(({ name }) => `${name}.png` === card?.avatar);
  return [chatMetadata.note_prompt, own?.useChara ? own.prompt : undefined];
}

function collect(card: Card | undefined, built: boolean, withNote: boolean): RestParts {
  const { chatMetadata, extensionPrompts, powerUserSettings: user } = context();
  const sent = cardsSentFor(card);
  const injected = Object.entries(extensionPrompts)
    .filter(([key, prompt]) => !isOwnInjection(key) && !REWRITTEN.test(key) && prompt?.position !== NOT_INJECTED)
    .map(([, prompt]) => prompt?.value);
  const blocks = (user.strip_examples ? [] : sent).flatMap(({ mes_example = '' }) =>
    script.parseMesExamples(mes_example, user.instruct.enabled),
  );
  const texts = [
    ...prompts(card),
    ...sent.flatMap((each) => cardTexts(chatMetadata.scenario ? { ...each, scenario: '' } : each)),
    chatMetadata.scenario,
    user.persona_description,
    ...(withNote ? notes(card) : []),
    ...injected,
    ...(user.pin_examples ? blocks : []),
  ].flatMap((text) => (text ? text.replace(/\{\{\/\/[^]*?\}\}/g, '') : []));
  // A note that comes only every few turns keeps its room between them.
  const resting = withNote ? 0 : estimateTokens(notes(card).join(''));
  return {
    texts,
    framing: isChatCompletion() ? texts.length * TOKENS_PER_MESSAGE : 0,
    padding: (isChatCompletion() ? 0 : user.token_padding) + (built ? 0 : resting),
    examples: user.pin_examples ? [] : blocks,
  };
}

export const restPartsOfBuilt = (): RestParts =>
  collect(nextSpeaker(), true, Boolean(context().extensionPrompts[NOTE_KEY]?.value));

/** The texts of a built request that come from the user's settings and the cards, with the two names filled in. */
export function usersTexts({ texts, examples }: RestParts): string[] {
  const { extensionPrompts, name1, name2 } = context();
  const injected = Object.entries(extensionPrompts).filter(
    ([key]) => !REWRITTEN.test(key) && !key.startsWith(BY_SCRIPT),
  );
  return [...texts, ...examples]
    .filter((text) => !injected.some(([, prompt]) => prompt?.value === text))
    .map((text) => text.replace(/\{\{(?:(user)|char)\}\}/gi, (_, user) => (user ? name1 : name2)));
}

export function restParts(coming: boolean, member?: string): RestParts {
  const { ToolManager, isToolCallingSupported } = context();
  // The host keeps room for the tools' definitions, and does not count them among its messages.
  const tools = isToolCallingSupported() ? ToolManager.tools.map((tool) => tool.toFunctionOpenAI()) : [];
  const forTools = tools.length > 0 ? estimateTokens(JSON.stringify(tools)) : 0;
  const partsFor = (card: Card | undefined): RestParts => {
    const parts = collect(card, false, sendsNote(coming));
    return { ...parts, padding: parts.padding + forTools };
  };
  const [speaker, largest] = [nextSpeaker(member), largestMember()];
  return { ...partsFor(speaker), largest: largest && largest !== speaker ? partsFor(largest) : undefined };
}

/** The host's own instruction for a request of this type. A preset may quote the `last` message in it. */
export function instructionFor(type: string | undefined, last: string): string {
  if (!isChatCompletion()) return '';
  const { impersonation_prompt, continue_nudge_prompt, continue_prefill } = context().chatCompletionSettings;
  if (type === 'impersonate') return impersonation_prompt;
  if (type !== 'continue' || continue_prefill) return '';
  return continue_nudge_prompt.replace(/\{\{last(?:Chat|Char)?Message\}\}/gi, () => last);
}
