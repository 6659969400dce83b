import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { whoIsWho, type WhoIsWho } from '../../core/memory/cast';
import { ModelError, type FailureKind } from '../../core/memory/modelError';
import { promptTemplate, type PromptName } from '../../core/memory/prompts';
import { providerError, UnclearFailure } from '../../core/memory/providerErrors';
import { BadReply, wholeText, type ModelReply } from '../../core/memory/replies';
import type { Options } from '../../core/stored/settings';
import { estimateTokens } from '../../core/tokens';
import { assertOn } from '../kernel/switch';
import type { Caller } from './caller';

/** The waits before each further try, by the kind of failure. A kind that is not here cannot pass by itself. */
const WAITS_MS: Partial<Record<FailureKind, readonly number[]>> = {
  bad_reply: [1000],
  unavailable: [1000, 3000],
  // Limits are mostly counted by the minute, so together these outlast one.
  rate_limit: [15_000, 50_000],
};
/** A shorter wait is over before the user could read why. */
const WORTH_TELLING_MS = 5000;
/** For the back end's own framing of the prompt, and a tokenizer that is not quite the model's. */
const MARGIN = 0.05;
/**
 * Thinking counts against the reply limit and only what is written is billed, so the limit is generous and the prompt
 * sets the length. Every provider takes the first; the second is for a model that has run out under it.
 */
const REPLY_LIMIT = { first: 4096, starved: 16_384 };

export interface Call {
  signal: AbortSignal;
  /** Told why, before a long wait. */
  onWait?: (why: string) => void;
  /** A prompt like this one about a harmless scene. If it is answered, an unclear failure concerned only the text. */
  control?: () => string;
}

/** One task's calls to the model, none of which exceeds its context. They fail with a `ModelError`. */
export class Model {
  /** The tokens that are always left for the reply. */
  readonly replyRoom: number;
  /** The tokens that a prompt may take. */
  readonly room: number;
  private readonly usable: number;
  private readonly who: WhoIsWho;

  /** @param replyTokens The room that the answer needs, when the user has set no reply limit. */
  constructor(
    private readonly caller: Caller,
    private readonly options: Options,
    replyTokens = REPLY_LIMIT.first,
  ) {
    const { session } = caller;
    this.usable = Math.floor(session.host.modelContext(options.connection_profile) * (1 - MARGIN));
    const chosen = options.context_budget.max_output_tokens;
    this.replyRoom = Math.floor(chosen ? Math.min(chosen, this.usable / 2) : Math.min(replyTokens, this.usable / 4));
    this.room = this.usable - this.replyRoom;
    this.who = whoIsWho(session.host.cast(), session.state().disabled_characters);
  }

  render(name: PromptName, data: { messages?: readonly object[] } & Record<string, unknown>): string {
    // Handlebars does not look outside a loop's item, so each message carries the names.
    const { user, char } = this.who;
    const messages = data.messages?.map((message) => ({ user, char, ...message }));
    try {
      return this.caller.session.host.render(promptTemplate(this.options, name), { ...this.who, ...data, messages });
    } catch (error) {
      throw new ModelError('setup', t`The prompt "${name}" is not a valid template: ${describeError(error)}`);
    }
  }

  /** The prompt's tokens; only guessed when it is plainly too long. */
  async measure(prompt: string): Promise<number> {
    const guess = estimateTokens(prompt);
    return guess > this.room * 2 ? guess : this.caller.session.count(prompt);
  }

  /** Calls the model until `read` accepts the text of a reply that was not cut off. */
  ask<T>(prompt: string, read: (reply: string) => T, signal: AbortSignal): Promise<T> {
    return this.call(prompt, (reply) => read(wholeText(reply)), { signal });
  }

  /** Calls the model until `read` accepts the reply. Each kind of failure has its own few further tries. */
  async call<T>(prompt: string, read: (reply: ModelReply) => T | Promise<T>, call: Call): Promise<T> {
    const { signal, onWait } = call;
    const free = this.options.context_budget.max_output_tokens
      ? this.replyRoom
      : Math.max(this.replyRoom, this.usable - (await this.measure(prompt)));
    let limit = Math.min(this.options.context_budget.max_output_tokens || REPLY_LIMIT.first, free);
    let starved: BadReply | undefined;
    let takesOthers = false;
    const failed: FailureKind[] = [];
    for (;;) {
      try {
        return await read(await this.complete(prompt, limit, signal));
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        // The model takes no limit as high as the second, so the first failure is the one that tells the cause.
        if (starved && (error.kind === 'rejected' || error.kind === 'too_long')) throw starved;
        const [wait, nextWait] = WAITS_MS[error.kind]?.slice(failed.filter((kind) => kind === error.kind).length) ?? [];
        failed.push(error.kind);
        if (wait !== undefined) {
          if (wait >= WORTH_TELLING_MS) onWait?.(`${error.message} ${t`Trying again in ${wait / 1000} seconds.`}`);
          await this.caller.session.host.sleep(wait, signal);
        }
        // The control goes before the last try, so that an outage which has just ended is not blamed on the scene.
        if (error instanceof UnclearFailure && nextWait === undefined)
          takesOthers ||= await this.tryControl(call, limit);
        if (wait === undefined)
          throw takesOthers && error instanceof UnclearFailure ? error.ofScene() : this.withAdvice(error);
        if (error instanceof BadReply && error.starved)
          [starved, limit] = [error, Math.max(limit, Math.min(REPLY_LIMIT.starved, free))];
      }
    }
  }

  /** Whether the call has a control. Rejects as that does if it gets no answer: the trouble is then the connection's. */
  private async tryControl({ control, signal }: Call, limit: number): Promise<boolean> {
    if (!control) return false;
    await this.complete(control(), limit, signal);
    return true;
  }

  /** A reply limit that the user has set is the likely cause of a reply that ran out, and only they can raise it. */
  private withAdvice(error: ModelError): ModelError {
    const limit = this.options.context_budget.max_output_tokens;
    if (!(error instanceof BadReply) || !error.starved || !limit) return error;
    const advice = t`Winnow's settings limit a recap's reply to ${limit} tokens. Raise that, or set it to 0.`;
    return new BadReply(`${error.message} ${advice}`, true);
  }

  private async complete(prompt: string, maxTokens: number, signal: AbortSignal): Promise<ModelReply> {
    signal.throwIfAborted();
    assertOn(this.caller.session);
    const { connection_profile: profile, model_timeout_seconds: seconds } = this.options;
    const timeout = AbortSignal.timeout(seconds * 1000);
    try {
      const request = { prompt, maxTokens, profile, signal: AbortSignal.any([signal, timeout]) };
      const reply = await this.caller.session.host.complete(request);
      signal.throwIfAborted();
      this.caller.onCall({ input: await this.measure(prompt), output: await this.measure(reply.text) });
      return reply;
    } catch (error) {
      signal.throwIfAborted();
      if (timeout.aborted) throw new ModelError('timeout', t`The model did not answer within ${seconds} seconds.`);
      throw error instanceof ModelError ? error : providerError({ detail: describeError(error) });
    }
  }
}
