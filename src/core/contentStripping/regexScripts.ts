import * as v from 'valibot';
import { t } from '../i18n';
import { LIMITS, type PatternDraft, type Rule } from './pattern';

/** A script of SillyTavern's Regex extension. */
export const RegexScriptSchema = v.object({
  scriptName: v.nullish(v.string(), ''),
  findRegex: v.string(),
  replaceString: v.nullish(v.string(), ''),
  placement: v.nullish(v.array(v.number())),
  disabled: v.nullish(v.boolean()),
  markdownOnly: v.nullish(v.boolean()),
  promptOnly: v.nullish(v.boolean()),
  substituteRegex: v.nullish(v.union([v.number(), v.boolean(), v.string()])),
  minDepth: v.nullish(v.number()),
  maxDepth: v.nullish(v.number()),
});

type RegexScript = v.InferOutput<typeof RegexScriptSchema>;

const USER_INPUT = 1;
const AI_OUTPUT = 2;

/**
 * Reads `findRegex` as SillyTavern does: the first line only; `/source/flags` up to the last slash, with anything
 * after the flags ignored; and as a bare source without flags when it has no slashes or its flags are unknown.
 */
export function readFindRegex(findRegex: string): Rule {
  const line = /.+/.exec(findRegex)?.[0] ?? '';
  const close = line.lastIndexOf('/');
  if (!line.startsWith('/') || close < 2) return { pattern: line, flags: '' };
  const flags = /^[a-z]*/i.exec(line.slice(close + 1))?.[0] ?? '';
  const known = /^[gmixXsuUAJ]*$/.test(flags) && new Set(flags).size === flags.length;
  return known ? { pattern: line.slice(1, close), flags } : { pattern: findRegex, flags: '' };
}

function whyNotARule(script: RegexScript): string | undefined {
  if (script.replaceString !== '') return t`It replaces text instead of removing it.`;
  if (script.markdownOnly && !script.promptOnly) return t`It only hides text on screen; the model is meant to see it.`;
  if (script.placement && !script.placement.some((place) => place === USER_INPUT || place === AI_OUTPUT)) {
    return t`It does not apply to chat messages.`;
  }
  if (Number(script.substituteRegex ?? 0) !== 0 && /\{\{|<(?:user|bot|char|group)>/i.test(script.findRegex)) {
    return t`It uses a macro, and Winnow's patterns are plain regular expressions.`;
  }
  if ((script.maxDepth ?? -1) >= 0) return t`It applies only to the newest messages, not to old ones.`;
  return undefined;
}

/** The script as a pattern, or the reason why it cannot be one. */
export function scriptToDraft(script: RegexScript): PatternDraft | string {
  // A depth counts messages, of which about every second is a reply. With none, the newest copy is still kept.
  const keep = Math.min(LIMITS.keepLatest, Math.ceil((script.minDepth ?? 0) / 2));
  return (
    whyNotARule(script) ?? {
      name: script.scriptName,
      ...readFindRegex(script.findRegex),
      enabled: !script.disabled,
      ...(keep > 1 && { keep_latest: keep }),
    }
  );
}
