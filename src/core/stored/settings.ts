import * as v from 'valibot';
import { PatternSchema, type Pattern } from './pattern';
import {
  field,
  group,
  listOf,
  mapOf,
  openStored,
  text,
  toggle,
  whole,
  type Opened,
  type Repair,
  type Repaired,
} from './repair';

/** The default of `recall.max_tokens`. Left at this, it grows with the context. */
export const DEFAULT_RECALL_TOKENS = 600;

const SETTINGS_VERSION = 3;

export const CACHE_RULES = ['none', 'prefix', 'claude', 'breakpoint'] as const;

const patterns: Repair<Pattern[]> = listOf(PatternSchema);

const repairStripping = group({
  global_patterns: patterns,
  character_patterns: mapOf(patterns),
  chat_patterns: mapOf(patterns),
  chat_pattern_owners: mapOf(text()),
  suspended_patterns: listOf(v.string()),
  apply_to_prompt: toggle(true),
  apply_to_display: toggle(false),
  apply_to_messages: toggle(false),
  messages_depth: whole(1, 0, 50),
  auto_strip_on_message: toggle(false),
  confirm_before_strip: toggle(true),
  apply_to_summarization: toggle(true),
  summarization_depth: whole(0, 0, 50),
  apply_to_detection: toggle(false),
});

const date = v.pipe(v.string(), v.regex(/^(?:\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?:[T ]\d\d:\d\d\S*)?)?$/));

/** The top-level settings, which are what a profile holds. */
const OPTIONS = {
  message_length_threshold: whole(0, 0, 5000),
  include_user_messages: toggle(true),
  include_narrator_messages: toggle(true),
  include_system_messages: toggle(false),
  scene_recap_message_types: field(v.picklist(['both', 'user', 'character']), 'both'),
  auto_scene_break_on_new_message: toggle(false),
  auto_compact: toggle(false),
  compact_after_messages: whole(120),
  compact_at_context_percent: whole(75, 0, 100),
  keep_recent_messages: whole(12),
  keep_recent_percent: whole(15, 0, 50),
  connection_profile: text(),
  model_timeout_seconds: whole(120, 1, 3600),
  prompts: group({ chapter: text(), section: text(), long_term: text(), scene_break: text() }),
  ledger: group({ enabled: toggle(true) }),
  recall: group({ enabled: toggle(true), max_tokens: whole(DEFAULT_RECALL_TOKENS) }),
  cache: group({
    breakpoints: toggle(true),
    steady_lore: toggle(false),
    rule: field(v.picklist(['auto', ...CACHE_RULES]), 'auto'),
    claude_depth: whole(0, -1, 100),
  }),
  context_budget: group({
    trim_percent: whole(20, 0, 90),
    max_chat_tokens: whole(0),
    max_prompt_tokens: whole(0),
    max_tool_tokens: whole(0),
    max_output_tokens: whole(0),
    keep_last_messages: whole(0),
    hide_tool_calls: toggle(false),
    hide_tool_output: toggle(false),
    tool_max_age_minutes: whole(0),
    drop_before: field<string | number>(v.union([date, v.pipe(v.number(), v.minValue(0))]), ''),
    keep_latest_images: whole(0),
  }),
};

export const repairOptions = group(OPTIONS);

const repairSettings = group({
  version: whole(SETTINGS_VERSION, 1),
  content_stripping: repairStripping,
  ...OPTIONS,
  profiles: mapOf(repairOptions),
  character_profiles: mapOf(text()),
  renamed_profiles: mapOf(text()),
  /** By a character's avatar file, those that it had before it was renamed. Marks on messages may still name them. */
  former_avatars: mapOf(listOf(v.string())),
  /** The connections on which a request with cache marks has failed. */
  marks_refused: listOf(v.string()),
  /** By character or group, the steps of the set-up that the user refused. `all` stands for every step. */
  refused_steps: mapOf(listOf(v.string())),
  /** Advice that has been given once and is not repeated. */
  told: listOf(v.string()),
});

export type Settings = Repaired<typeof repairSettings>;
export type Stripping = Settings['content_stripping'];
export type Options = Repaired<typeof repairOptions>;
export type Budget = Options['context_budget'];

export const openSettings = (raw: unknown): Opened<Settings> => openStored(repairSettings, raw, SETTINGS_VERSION);

/** A detached copy of the top-level settings. */
export function copyOptions(source: Options): Options {
  const entries = Object.keys(OPTIONS).map((key) => [key, source[key as keyof Options]]);
  return structuredClone(Object.fromEntries(entries)) as Options;
}
