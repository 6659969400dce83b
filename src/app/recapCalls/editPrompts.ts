import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { DEFAULT_PROMPTS, type PromptName } from '../../core/memory/prompts';
import { unknownVariables } from '../../core/memory/promptVariables';
import { boundProfile } from '../../core/stored/profiles';
import { own } from '../../core/stored/repair';
import type { Options, Settings } from '../../core/stored/settings';
import type { Kernel } from '../kernel/kernel';
import type { Host } from '../kernel/ports';

const PROBE = 'the-text-to-read';
const PROBE_DATA = {
  messages: [true, false].map((is_user, index) => ({ index, name: 'Name', is_user, text: PROBE })),
  summaries: [PROBE],
};

/** Why the editor does not take the template, if it does not. */
export function problemWith(host: Host, name: PromptName, template: string): string | undefined {
  try {
    const unknown = unknownVariables(host.parseTemplate(template), name).map((variable) => `{{${variable}}}`);
    if (unknown.length > 0) return t`This prompt has no variable ${unknown.join(', ')}.`;
    return host.render(template, PROBE_DATA).includes(PROBE)
      ? undefined
      : t`The prompt "${name}" does not include the text to recap.`;
  } catch (error) {
    return t`The prompt "${name}" is not a valid template: ${describeError(error)}`;
  }
}

/** The settings of a profile, or with an empty name the default ones. */
export function profileOptions(settings: Settings, profile: string): Options {
  const options = profile === '' ? settings : own(settings.profiles, boundProfile(settings, profile));
  if (!options) throw new Error(t`The profile "${profile}" no longer exists.`);
  return options;
}

/** Throws when the template cannot serve. The default is stored as empty, so that it follows Winnow's updates. */
export function savePrompt(
  app: Pick<Kernel, 'host' | 'store'>,
  profile: string,
  name: PromptName,
  template: string,
): void {
  const problem = problemWith(app.host, name, template);
  if (problem) throw new Error(problem);
  app.store.changeSettings((settings) => {
    profileOptions(settings, profile).prompts[name] = template === DEFAULT_PROMPTS[name] ? '' : template;
  });
}
