import { context } from '../context';

/**
 * Call this before asking the host for a text outside a send: the host runs the text's macros, and `{{setvar}}` or
 * `{{incvar}}` would then count a turn that never was. The function that it returns takes such changes back.
 */
export function rememberVariables(): () => void {
  const { chatMetadata, extensionSettings } = context();
  const now = (): string => JSON.stringify({ chat: chatMetadata.variables, user: extensionSettings.variables });
  const before = now();
  return () => {
    if (now() === before) return;
    const { chat, user } = JSON.parse(before) as { chat: unknown; user: unknown };
    [chatMetadata.variables, extensionSettings.variables] = [chat, user];
  };
}
