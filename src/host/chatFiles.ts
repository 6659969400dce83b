// Winnow's own requests for chat files, and the watch on everyone else's.
// A "copy" is a whole chat as it travels to and from the server: the JSON text of `[header, ...messages]`.
import * as script from '/script.js';
import { GuardedFile, timeLimit } from '../app/saving/guardedFile';
import type { FileOnServer } from '../app/kernel/ports/saving';
import { t } from '../core/i18n';
import { parseCopy, type ParsedCopy } from '../core/saving/chatCopy';
import { context } from './context';
import { notify, waitOrSkip } from './dialogs';
import { pacer, sleep } from './timing';

/** How the server's requests name a file: a group's chat by `id`, a character's by `avatar_url` and `file_name`. */
export interface Address {
  id?: string;
  avatar_url?: string;
  file_name?: string;
  ch_name?: string;
}

const CHAT_REQUEST = /\/api\/chats\/(?:group\/)?(get|save)(?:\?|$)/;
/** Marks Winnow's own requests. A header still does that after another extension has copied or rebuilt the request. */
const OWN_HEADER = 'X-Winnow';

const files = new Map<string, GuardedFile>();
/** The copy that was last loaded for the selected chat. If that chat then opens, it has opened from this copy. */
let lastLoad: { key: string; copy: Promise<string> } | undefined;

const keyOf = ({ id, avatar_url, file_name }: Address): string =>
  JSON.stringify(id === undefined ? [avatar_url, file_name] : [id]);

/** The file of the chat that is open or loading. SillyTavern selects a chat before it asks for the file. */
function selectedAddress(): Address {
  const { chatId, groupId, name2, characters, characterId } = context();
  if (groupId) return { id: chatId };
  return { ch_name: name2, file_name: chatId, avatar_url: characters[Number(characterId)]?.avatar };
}

function onServer(address: Address): FileOnServer {
  const post = async (action: string, body: string, signal: AbortSignal): Promise<string> => {
    const headers = { ...script.getRequestHeaders(), [OWN_HEADER]: '1' };
    const path = `/api/chats/${address.id === undefined ? '' : 'group/'}${action}`;
    const response = await fetch(path, { method: 'POST', cache: 'no-cache', headers, body, signal });
    if (!response.ok) throw new Error(t`the server answered ${response.status}`);
    return response.text();
  };
  // Another extension's wrapper of `fetch` may drop the signal, so the wait is ended here.
  const ask = (action: string, body: string, signal: AbortSignal): Promise<string> =>
    new Promise((resolve, reject) => {
      const abort = (): void => reject(new Error(t`no answer`));
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort);
      void post(action, body, signal)
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', abort));
    });
  const named = JSON.stringify(address);
  return {
    read: (signal) => ask('get', named, signal),
    async write(copy, signal) {
      await ask('save', `${named.slice(0, -1)},"chat":${copy}}`, signal);
    },
    hostIsSaving: () => script.isChatSaving,
  };
}

/**
 * Reads any chat's file, without opening it and without holding the page. A file that is missing has no messages.
 * For example, `readChat({ avatar_url: 'Mira.png', file_name: 'Part 1' }, signal)`.
 */
export async function readChat(address: Address, signal: AbortSignal): Promise<ParsedCopy> {
  return parseCopy(await onServer(address).read(signal), pacer());
}

function fileAt(address: Address): GuardedFile {
  const { id, avatar_url, file_name, ch_name } = address;
  const key = keyOf(address);
  const file =
    files.get(key) ??
    new GuardedFile(onServer({ id, ch_name, file_name, avatar_url }), {
      sleep,
      pacer,
      waitOrSkip,
      notify: (level, text) => void notify(level, text),
    });
  files.set(key, file);
  return file;
}

/** The file of the chat that has just opened. */
export function openFile(): GuardedFile {
  const address = selectedAddress();
  const key = keyOf(address);
  const isKnown = files.has(key);
  const file = fileAt(address);
  if (lastLoad?.key === key) file.loaded(lastLoad.copy);
  // The chat began to load before Winnow did.
  else if (!isKnown) file.loaded(onServer(address).read(timeLimit()));
  lastLoad = undefined;
  for (const [otherKey, other] of files) if (other !== file && other.isIdle) files.delete(otherKey);
  return file;
}

/** Takes the copy out of a save's body, and parses only the few fields around it. */
function watchSave(body: string, sending: Promise<Response>): Promise<Response> {
  const from = body.indexOf('"chat":[') + '"chat":'.length;
  const to = body.lastIndexOf('}]') + '}]'.length;
  const address = addressIn(`${body.slice(0, from)}0${body.slice(to)}`);
  const landed = sending.then(
    ({ ok }) => ok,
    () => false,
  );
  // A save that cannot be read counts as another tab's: Winnow will not write over it.
  if (address) fileAt(address).hostWrote(body.slice(from, to), landed);
  return sending;
}

/** Notes the copy that the selected chat is loaded from. The load waits for nothing but its own answer. */
async function watchLoad(body: string, sending: Promise<Response>): Promise<Response> {
  const key = keyOf(addressIn(body) ?? {});
  if (key !== keyOf(selectedAddress())) return sending;
  const found = sending.then((response) => response.clone().text());
  const file = files.get(key);
  const copy = file && !file.isIdle ? file.copyToOpen(found) : found;
  copy.catch(() => undefined);
  lastLoad = { key, copy };
  const response = await sending;
  return copy === found || (await copy) === (await found) ? response : new Response(await copy, response);
}

function addressIn(json: string): Address | undefined {
  try {
    return JSON.parse(json) as Address;
  } catch {
    return undefined;
  }
}

/** The text of a body that is inside a `Request`, or is bytes. With compression on, a long chat leaves gzipped. */
export async function readBody(input: RequestInfo | URL, init: RequestInit | undefined): Promise<string> {
  const request = new Request(input instanceof Request ? input.clone() : input, init);
  if (request.headers.get('Content-Encoding') !== 'gzip') return request.text();
  return new Response((await request.blob()).stream().pipeThrough(new DecompressionStream('gzip'))).text();
}

/** `get` or `save` for a request that loads or saves a chat on this server, unless it is Winnow's own. */
function chatActionOf(input: RequestInfo | URL, init: RequestInit | undefined): string | undefined {
  const { url, headers } = input instanceof Request ? input : { url: String(input), headers: undefined };
  const action = CHAT_REQUEST.exec(url)?.[1];
  if (!action || new URL(url, location.href).origin !== location.origin) return undefined;
  return new Headers(init?.headers ?? headers).has(OWN_HEADER) ? undefined : action;
}

/**
 * SillyTavern has no event for a save, and its files have no version. Its requests are the only record of which
 * copies this tab has seen, so `fetch` is wrapped to watch them. Each is passed on exactly as it came.
 */
export function watchChatRequests(): void {
  const send = globalThis.fetch.bind(globalThis);
  globalThis.fetch = async (input, init) => {
    const action = chatActionOf(input, init);
    if (!action) return send(input, init);
    // The body is read first, so that no save is ever on its way without having been noted.
    const body = typeof init?.body === 'string' ? init.body : await readBody(input, init).catch(() => '');
    return (action === 'get' ? watchLoad : watchSave)(body, send(input, init));
  };
}
