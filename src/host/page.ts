import type { ChatMessage } from '../core/chat/message';
import { context, EXTENSION_URL } from './context';
import { pacer } from './timing';

export interface ShownMessage {
  index: number;
  element: HTMLElement;
}

const indexOf = (element: Element): number => Number(element.getAttribute('mesid'));

export function shownMessages(): ShownMessage[] {
  return Array.from(document.querySelectorAll<HTMLElement>('#chat > .mes'), (element) => ({
    element,
    index: indexOf(element),
  }));
}

/** The index of the message that holds this element. */
export const messageIndexAt = (element: Element): number => indexOf(element.closest('.mes') ?? element);

export const isBeingEdited = (element: HTMLElement): boolean => element.querySelector('.edit_textarea') !== null;

function redrawMessage({ index, element }: ShownMessage): void {
  const host = context();
  const message = host.chat[index];
  if (message && element.isConnected && !isBeingEdited(element)) host.updateMessageBlock(index, message);
}

/** Each redraw moves the whole chat and costs a frame, so past this many they wait until they come into view. */
const MOST_REDRAWN_AT_ONCE = 25;

function redrawWhenSeen(elements: readonly HTMLElement[]): void {
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting) continue;
      observer.unobserve(target);
      redrawMessage({ element: target as HTMLElement, index: indexOf(target) });
    }
  });
  for (const element of elements) observer.observe(element);
}

export async function redraw(messages: ReadonlySet<ChatMessage>): Promise<void> {
  const { chat } = context();
  const changed = shownMessages().filter(({ index }) => chat[index] && messages.has(chat[index]));
  if (changed.length > MOST_REDRAWN_AT_ONCE) {
    redrawWhenSeen(changed.map(({ element }) => element));
    return;
  }
  const pace = pacer();
  for (const shown of changed) {
    redrawMessage(shown);
    await pace();
  }
}

/** A text as the host would draw it in that message: Regex scripts run, Markdown rendered, and sanitised. */
export function formatMessage(text: string, message: ChatMessage, index: number): DocumentFragment {
  const template = document.createElement('template');
  // Given index 0, the host runs macros in the text and may write it back to the chat.
  template.innerHTML = context().messageFormatting(
    text,
    message.name,
    Boolean(message.is_system),
    Boolean(message.is_user),
    index || -1,
  );
  return template.content;
}

/** Whether the whole text of a message was replaced, other than by the next words of a streamed reply. */
function isRedraw({ target, addedNodes, previousSibling, nextSibling }: MutationRecord): boolean {
  const isWhole = addedNodes.length > 0 && !previousSibling && !nextSibling;
  if (!isWhole || !(target instanceof Element) || !target.matches('.mes_text')) return false;
  const stream = context().streamingProcessor;
  return !stream || stream.isFinished || stream.messageId !== messageIndexAt(target);
}

/** Calls back when messages are drawn, redrawn, removed, renumbered or hidden. Some of that comes with no event. */
export function watchMessages(listener: () => void): void {
  const chat = document.getElementById('chat');
  if (!chat) return;
  new MutationObserver(listener).observe(chat, { childList: true });
  new MutationObserver(listener).observe(chat, { subtree: true, attributeFilter: ['mesid', 'is_system'] });
  new MutationObserver((records) => records.some(isRedraw) && listener()).observe(chat, {
    subtree: true,
    childList: true,
  });
}

/** Adds a button to the menu of every message, drawn or still to come. `onClick` gets the message's index. */
export function addMessageButton(
  className: string,
  icon: string,
  label: string,
  onClick: (index: number) => void,
): void {
  $('<div role="button" tabindex="0">')
    .attr({ class: `mes_button ${className} fa-solid fa-${icon}`, title: label, 'aria-label': label })
    .prependTo('#message_template .extraMesButtons, #chat .extraMesButtons');
  // Delegated, because SillyTavern copies the template's button into each new message.
  $(document).on('click', `.${className}`, ({ target }) => onClick(messageIndexAt(target as Element)));
}

export const typedText = (): string => document.querySelector<HTMLTextAreaElement>('#send_textarea')?.value ?? '';

/** How many messages the host must still draw before it can show this one. */
export function undrawnBefore(index: number): number {
  const first = document.querySelector('#chat > .mes');
  return first ? Math.max(0, indexOf(first) - index) : 0;
}

/** Adds Winnow to the wand menu. The entry is built like SillyTavern's own, so that it is styled and takes Enter. */
export function addToWandMenu(tooltip: string, onClick: () => void): void {
  const entry = $('<div id="winnow_open" class="list-group-item flex-container flexGap5">')
    .attr('title', tooltip)
    .append('<div class="fa-solid fa-wheat-awn extensionsMenuExtensionButton"></div><span>Winnow</span>')
    .on('click', onClick);
  $('<div class="extension_container">').append(entry).appendTo('#extensionsMenu');
}

/** Adds an empty element just above the message box, and returns it. */
export function placeAboveSendBox(): HTMLElement {
  const place = document.createElement('div');
  document.getElementById('send_form')?.before(place);
  return place;
}

/** Scrolls to a message, and closes the Extensions panel if it covers the chat. */
export async function jumpToMessage(index: number): Promise<void> {
  if (document.querySelector('#rm_extensions_block.openDrawer'))
    document.querySelector<HTMLElement>('#extensions-settings-button > .drawer-toggle')?.click();
  await context().executeSlashCommandsWithOptions(`/chat-jump ${index}`);
}

/** Adds `settings.html` to the Extensions panel, and returns the element for the drawer's content. */
export async function addSettingsPanel(): Promise<HTMLElement> {
  const folder = EXTENSION_URL.pathname.replace(/^.*\/scripts\/extensions\/|\/$/g, '');
  const panel = $(await context().renderExtensionTemplateAsync(folder, 'settings')).appendTo('#extensions_settings2');
  const [content] = panel.find('#winnow_content');
  if (!content) throw new Error('settings.html did not load.');
  return content;
}
