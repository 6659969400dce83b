import manifest from '../../manifest.json';
import { t } from '../core/i18n';
import { context } from './context';

/** Why this SillyTavern is too old, if it is. Newer ones check the manifest; the oldest do not. */
export function hostTooOld(): string | undefined {
  const service = context().ChatCompletionService as { presetToGeneratePayload?: object } | undefined;
  // It became asynchronous in the release that let it build a request for the current connection.
  const modern = service?.presetToGeneratePayload?.constructor.name === 'AsyncFunction';
  return modern
    ? undefined
    : t`Winnow needs SillyTavern ${manifest.minimum_client_version} or newer, and is switched off.`;
}
