import { INJECTION_KEYS, TAIL, type Injected, type InjectionKey } from '../../core/context/injections';
import { defuseMacros } from '../../core/macros';
import { context } from '../context';

const PREFIX = 'auto_recap';
const ROLES = { system: 0, user: 1, assistant: 2 };
const NOT_INJECTED = -1;

/** The host orders injections at one place by their keys, so the keys sort as the texts are to be sent. */
const hostKey = (key: InjectionKey): string =>
  key === 'memory' ? PREFIX : `${PREFIX}_${INJECTION_KEYS.indexOf(key)}_${key}`;

export const isOwnInjection = (key: string): boolean => key.startsWith(PREFIX);

export function inject(injections: readonly Injected[]): void {
  for (const key of INJECTION_KEYS) {
    const { text = '', place = TAIL } = injections.find((injected) => injected.key === key) ?? {};
    context().setExtensionPrompt(hostKey(key), text, place.position, place.depth, place.scan, ROLES[place.role]);
  }
}

/** Gives World Info a text to scan, which is not sent. */
export function injectForLoreScan(text: string): void {
  context().setExtensionPrompt(`${PREFIX}_scanned`, defuseMacros(text), NOT_INJECTED, 0, true, ROLES.system);
}

function injectedText(atMacro: boolean): string {
  const prompts = INJECTION_KEYS.map((key) => context().extensionPrompts[hostKey(key)]);
  return prompts
    .flatMap((prompt) => (prompt?.value && (prompt.position === NOT_INJECTED) === atMacro ? prompt.value : []))
    .join('\n');
}

/** The injected texts that wait for `{{winnow_memory}}` to place them. */
export const textForMacro = (): string => injectedText(true);

/** Those that the host places itself. */
export const textPlacedByHost = (): string => injectedText(false);

export function summarizeInjects(): boolean {
  const summary = context().extensionPrompts['1_memory'];
  return Boolean(summary?.value) && summary?.position !== NOT_INJECTED;
}
