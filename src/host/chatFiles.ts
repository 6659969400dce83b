import * as script from '/script.js';
import { GuardedFile } from '../app/saving/guardedFile';
import type { FileOnServer } from '../app/saving/ports';
import { t } from '../core/i18n';
import { notify, waitOrSkip } from './dialogs';
import { pacer, sleep } from './timing';

/** How the server's requests name a file: a group's chat by `id`, a character's by the other two. */
export interface Address {
  id?: string;
  avatar_url?: string;
  file_name?: string;
  ch_name?: string;
}

const CHAT_REQUEST = /^\/api\/chats\/(?:group\/)?(get|save)$/;

const files = new Map<string, GuardedFile>();
/** The last chat that anything in this tab asked for. If that chat then opens, this is the copy that it opened from. */
let lastLoad: { key: string; copy: Promise<string> } | undefined;
/** Winnow's own requests, which pass through the watch unnoticed. */
const ownRequests = new WeakSet<RequestInit>();

const keyOf = ({ id, avatar_url, file_name }: Address): string =>
  JSON.stringify(id === undefined ? [avatar_url, file_name] : [id]);

function onServer(address: Address): FileOnServer {
  const post = async (action: string, body: string, signal: AbortSignal): Promise<string> => {
    const request: RequestInit = {
      method: 'POST',
      cache: 'no-cache',
      headers: script.getRequestHeaders(),
      body,
      signal,
    };
    ownRequests.add(request);
    try {
      const response = await fetch(`/api/chats/${address.id === undefined ? '' : 'group/'}${action}`, request);
      if (!response.ok) throw new Error(t`the server answered ${response.status}`);
      return await response.text();
    } catch (error) {
      throw signal.aborted ? new Error(t`no answer`) : error;
    }
  };
  const named = JSON.stringify(address);
  return {
    read: (signal) => post('get', named, signal),
    async write(copy, signal) {
      await post('save', `${named.slice(0, -1)},"chat":${copy}}`, signal);
    },
    hostIsSaving: () => script.isChatSaving,
  };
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
export function openFile(address: Address): GuardedFile {
  const key = keyOf(address);
  const isKnown = files.has(key);
  const file = fileAt(address);
  if (lastLoad?.key === key) file.loaded(lastLoad.copy);
  // The chat began to load before Winnow did.
  else if (!isKnown) file.loaded(onServer(address).read(new AbortController().signal));
  lastLoad = undefined;
  for (const [otherKey, other] of files) if (other !== file && other.isIdle) files.delete(otherKey);
  return file;
}

/** Takes the copy out of a save's body, and parses only the few fields around it. */
function noteSave(body: string, landed: Promise<boolean>): void {
  const from = body.indexOf('"chat":[') + '"chat":'.length;
  const to = body.lastIndexOf('}]') + '}]'.length;
  const address = JSON.parse(`${body.slice(0, from)}0${body.slice(to)}`) as Address;
  fileAt(address).hostWrote(body.slice(from, to), landed);
}

/** With request compression switched on, a long chat leaves gzipped. */
const unzip = (body: RequestInit['body']): Promise<string> =>
  new Response(new Response(body).body?.pipeThrough(new DecompressionStream('gzip'))).text();

async function watchSave({ body }: RequestInit, response: Promise<Response>): Promise<void> {
  const landed = response.then(
    ({ ok }) => ok,
    () => false,
  );
  noteSave(typeof body === 'string' ? body : await unzip(body), landed);
}

async function watchLoad(key: string, send: () => Promise<Response>): Promise<Response> {
  const file = files.get(key);
  if (file && !file.isIdle) await file.repaired;
  const response = await send();
  const copy = response.clone().text();
  copy.catch(() => undefined);
  lastLoad = { key, copy };
  return response;
}

function keyAskedFor({ body }: RequestInit): string | undefined {
  try {
    return keyOf(JSON.parse(body as string) as Address);
  } catch {
    return undefined;
  }
}

/**
 * SillyTavern has no event for a save, and its files have no version. Its requests are the only record of which
 * copies this tab has seen, so they are watched on their way. None is changed.
 */
export function watchChatRequests(): void {
  const send = globalThis.fetch.bind(globalThis);
  globalThis.fetch = (input, request) => {
    const action = typeof input === 'string' ? CHAT_REQUEST.exec(input)?.[1] : undefined;
    if (!action || !request || ownRequests.has(request)) return send(input, request);
    if (action === 'get') {
      const key = keyAskedFor(request);
      return key ? watchLoad(key, () => send(input, request)) : send(input, request);
    }
    const response = send(input, request);
    // A save that cannot be read counts as another tab's: Winnow will not write over it.
    watchSave(request, response).catch(() => undefined);
    return response;
  };
}
