import { describeError } from '../../core/errors';
import { t } from '../../core/i18n';
import { promptTemplate, type PromptName } from '../../core/memory/prompts';
import { BadReply } from '../../core/memory/replies';
import type { Options } from '../../core/stored/settings';
import { estimateTokens } from '../../core/tokens';
import type { Winnow } from '../winnow';

const BACKOFF_MS = [1000, 3000];
const NOT_WORTH_RETRYING = /\b40[1-4]\b|unauthori[sz]ed|forbidden|api.?key|authentication/i;
/** For the back end's own framing of the prompt, and a tokenizer that is not quite the model's. */
const MARGIN = 0.05;
const REASONING_ALLOWANCE = 4096;

/** One task's calls to the model, none of which exceeds its context. */
export class Model {
  readonly maxTokens: number;
  /** The tokens that a prompt may take. */
  readonly room: number;
  private readonly usable: number;

  /** @param replyTokens The reply length to use when the user has not set one. */
  constructor(
    private readonly app: Winnow,
    private readonly options: Options,
    replyTokens: number,
  ) {
    this.usable = Math.floor(app.host.modelContext(options.connection_profile) * (1 - MARGIN));
    const chosen = options.context_budget.max_output_tokens;
    this.maxTokens = Math.floor(chosen ? Math.min(chosen, this.usable / 2) : Math.min(replyTokens, this.usable / 4));
    this.room = this.usable - this.maxTokens;
  }

  render(name: PromptName, data: object): string {
    try {
      return this.app.host.render(promptTemplate(this.options, name), data);
    } catch (error) {
      throw new Error(t`The prompt "${name}" is not a valid template: ${describeError(error)}`, { cause: error });
    }
  }

  /** The prompt's tokens; only guessed when it is plainly too long. */
  async measure(prompt: string): Promise<number> {
    const guess = estimateTokens(prompt);
    return guess > this.room * 2 ? guess : this.app.count(prompt);
  }

  /** Calls the model until `read` accepts the reply: at most three times, or twice if the replies are the trouble. */
  async ask<T>(prompt: string, read: (reply: string) => T, signal: AbortSignal): Promise<T> {
    const { host } = this.app;
    const seconds = this.options.model_timeout_seconds;
    let maxTokens = this.maxTokens;
    for (let attempt = 0; ; attempt++) {
      signal.throwIfAborted();
      const timeout = AbortSignal.timeout(seconds * 1000);
      const profile = this.options.connection_profile;
      try {
        const reply = await host.complete({ prompt, maxTokens, profile, signal: AbortSignal.any([signal, timeout]) });
        signal.throwIfAborted();
        return read(reply);
      } catch (error) {
        signal.throwIfAborted();
        if (timeout.aborted) throw new Error(t`The model did not answer within ${seconds} seconds.`, { cause: error });
        const wait = BACKOFF_MS[attempt];
        const hopeless = error instanceof BadReply ? attempt > 0 : NOT_WORTH_RETRYING.test(describeError(error));
        if (wait === undefined || hopeless) throw error;
        if (error instanceof BadReply && error.starved && !this.options.context_budget.max_output_tokens) {
          maxTokens = Math.max(maxTokens, Math.min(REASONING_ALLOWANCE, this.usable - (await this.measure(prompt))));
        }
        await host.sleep(wait, signal);
      }
    }
  }
}
