import * as v from 'valibot';
import { t } from '../i18n';
import { LIMITS, ruleError, type PatternDraft, type Role, type Rule } from './pattern';
import { anchored, describesState, markupAlone, wordsOf } from './regexSource';

/** A blank depth is NaN in a script that was saved since the page loaded, and null or absent in any other. */
const depth = v.pipe(
  v.nullish(v.union([v.number(), v.nan(), v.pipe(v.string(), v.regex(/^-?\d*$/))]), NaN),
  v.transform((value) => (value === '' || !(Number(value) >= 0) ? undefined : Number(value))),
);

/** A script of SillyTavern's Regex extension. */
export const RegexScriptSchema = v.object({
  scriptName: v.pipe(
    v.nullish(v.string(), ''),
    v.transform((name) => name.slice(0, LIMITS.nameLength)),
  ),
  findRegex: v.string(),
  replaceString: v.nullish(v.string(), ''),
  placement: v.nullish(v.array(v.number())),
  disabled: v.nullish(v.boolean()),
  markdownOnly: v.nullish(v.boolean()),
  promptOnly: v.nullish(v.boolean()),
  substituteRegex: v.nullish(v.union([v.number(), v.boolean(), v.string()])),
  minDepth: depth,
  maxDepth: depth,
});

export type RegexScript = v.InferOutput<typeof RegexScriptSchema>;

/** The `placement` that makes a script run on the messages of each role. */
export const PLACEMENTS: Record<Role, number> = { user: 1, replies: 2 };
/** An early placement, which SillyTavern now reads as "on screen and in the prompt", and when alone as "everywhere". */
const OLD_DISPLAY = 0;
/** Authors write 999 or 9999 for "no limit": hardly a prompt holds that many messages. */
const ENDLESS_DEPTH = 500;
/** Two scripts for the same text name it this early in their regexes. */
const PAIR_SAMPLE = 200;

/** What a script becomes: a pattern with things that the user should know, or the reason why it cannot. */
export type Conversion = { draft: PatternDraft; notes: string[] } | { reason: string; offer?: PatternDraft };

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

function rolesOf({ placement }: RegexScript): Role[] {
  const everywhere = !placement || String(placement) === String(OLD_DISPLAY);
  return (['replies', 'user'] as const).filter((role) => everywhere || placement.includes(PLACEMENTS[role]));
}

/** A script that is neither for the prompt nor for the screen edits each message as it arrives, whatever its depths. */
function depthsOf({
  minDepth = 0,
  maxDepth = Infinity,
  promptOnly,
  markdownOnly,
}: RegexScript): [min: number, max: number] {
  if (promptOnly === false && !markdownOnly) return [0, Infinity];
  return [minDepth, maxDepth >= ENDLESS_DEPTH ? Infinity : maxDepth];
}

const isScreenOnly = ({ markdownOnly, promptOnly, placement }: RegexScript): boolean =>
  Boolean(markdownOnly) && !promptOnly && !placement?.includes(OLD_DISPLAY);

const usesMacro = ({ substituteRegex, findRegex }: RegexScript): boolean =>
  Number(substituteRegex ?? 0) !== 0 && /\{\{|<(?:user|bot|char|group)>/i.test(findRegex);

function whyNoRemoval({ replaceString }: RegexScript): string {
  return /^(?:\$\d+|\$<\w+>|\s)+$/.test(replaceString) && replaceString.trim() !== ''
    ? t`It keeps one part of what it matches, such as a reply's summary, and removes the rest. A pattern removes all that it matches, so leave this script on.`
    : t`It replaces text instead of removing it.`;
}

function whyOutOfReach(script: RegexScript): string | undefined {
  const [min, max] = depthsOf(script);
  if (rolesOf(script).length === 0) return t`It does not apply to chat messages.`;
  if (usesMacro(script)) return t`It uses a macro, and Winnow's patterns are plain regular expressions.`;
  if (min > max) return t`Its minimum depth is above its maximum depth, so it never runs.`;
  if (max === Infinity) return undefined;
  return min === 0
    ? t`It applies only to the newest messages, not to old ones.`
    : t`It applies only at depths ${min} to ${max} and leaves older messages alone, which a pattern cannot do.`;
}

/** A script that draws a block on screen knows the block's form, so its regex may serve to strip the old copies. */
function skipScreenScript(script: RegexScript, rule: Rule): Conversion {
  if (script.replaceString === '') return { reason: t`It only hides text on screen; the model is meant to see it.` };
  const reason = t`It replaces text only on screen, to style it; the model is meant to see the text.`;
  const fits = !ruleError(rule) && !usesMacro(script) && describesState(rule.pattern, script.scriptName);
  return fits ? { reason, offer: { name: script.scriptName, ...rule, applies_to: 'replies' } } : { reason };
}

/** The draft with the script's roles and depth. A status block is kept by count instead, so that one is always sent. */
function withSparing(script: RegexScript, draft: PatternDraft, notes: string[]): PatternDraft {
  const roles = rolesOf(script);
  const [minDepth] = depthsOf(script);
  const scoped = { ...draft, ...(roles.length === 1 && { applies_to: roles[0] }) };
  if (!roles.includes('replies') || !describesState(draft.pattern, script.scriptName)) {
    return {
      ...scoped,
      keep_latest: 0,
      ...(minDepth > 0 && { min_depth: Math.ceil(Math.min(minDepth, LIMITS.minDepth)) }),
    };
  }
  // Depth 0 is the message being answered, so replies stand at the odd depths.
  const spared = Math.min(LIMITS.keepLatest, Math.floor(minDepth / 2));
  if (spared === 0)
    notes.push(t`It looks like a status block, so the newest copy is kept. The script removed that too.`);
  return { ...scoped, keep_latest: Math.max(1, spared) };
}

/** A pattern that removes what the script removed, from the same roles, sparing as much. */
export function convertScript(script: RegexScript): Conversion {
  const { scriptName: name, replaceString, disabled } = script;
  const rule = readFindRegex(script.findRegex);
  const error = ruleError(rule);
  if (error) return { reason: error };
  if (isScreenOnly(script)) return skipScreenScript(script, rule);
  const pattern = replaceString === '' ? rule.pattern : replaceString.trim() === '' && markupAlone(rule.pattern);
  if (!pattern) return { reason: whyNoRemoval(script) };
  const reason = whyOutOfReach(script);
  if (reason) return { reason };

  const notes =
    replaceString === ''
      ? []
      : [t`The script left white space in place of the text. The pattern keeps the white space around it.`];
  const removal = { ...rule, pattern };
  const quick = anchored(removal);
  if (quick === 'slow')
    notes.push(t`It opens with a wildcard, which is slow on long messages. If it takes too long it is suspended.`);
  const draft = { name, ...(quick === 'slow' ? removal : quick), enabled: !disabled };
  return { draft: withSparing(script, draft, notes), notes };
}

/**
 * The pattern that a script would be if it worked on the prompt. "Switch them off" leaves a script that had other
 * work, such as on the screen, in just that state.
 */
export function formerPattern(script: RegexScript): PatternDraft | undefined {
  if (!isScreenOnly(script) && rolesOf(script).length > 0) return undefined;
  const conversion = convertScript({ ...script, promptOnly: true, placement: undefined });
  return 'draft' in conversion ? conversion.draft : undefined;
}

/** Whether `old` takes over at the depth where `recent` stops, for the same text: a pair that only works whole. */
export function arePair(recent: RegexScript, old: RegexScript): boolean {
  const [start] = depthsOf(old);
  const [, end] = depthsOf(recent);
  if (recent === old || start === 0 || Math.abs(start - end) > 1 || isScreenOnly(recent) || isScreenOnly(old))
    return false;
  const wordsIn = ({ findRegex }: RegexScript): string[] =>
    wordsOf(readFindRegex(findRegex.slice(0, PAIR_SAMPLE)).pattern);
  const words = wordsIn(old);
  return wordsIn(recent).some((word) => words.includes(word));
}
