/**
 * What a failure means for the work that is left:
 * - `scene`: this text could not be recapped, and another may be.
 * - `passing`: the connection is busy or down, so waiting may help.
 * - `lasting`: no call can succeed until the user changes something.
 */
export type FailureScope = 'scene' | 'passing' | 'lasting';

const SCOPES = {
  /** The model answered, but with no whole recap of the scene. */
  bad_reply: 'scene',
  /** The provider's content filter stopped the request or the reply. */
  filtered: 'scene',
  /** The provider says that the request is over the model's context. */
  too_long: 'scene',
  /** The provider turned this text down for no known reason, and answered another. */
  refused: 'scene',
  /** The model may not be shown the scene's messages. */
  unreadable: 'scene',
  rate_limit: 'passing',
  timeout: 'passing',
  unavailable: 'passing',
  no_credit: 'lasting',
  no_model: 'lasting',
  bad_key: 'lasting',
  /** The provider answers "Forbidden", as for a key at its spending limit. */
  forbidden: 'lasting',
  /** The provider answers "Bad Request", as for a parameter that it does not take. */
  rejected: 'lasting',
  /** The connection, profile or prompt cannot be used as it is set up. */
  setup: 'lasting',
} satisfies Record<string, FailureScope>;

export type FailureKind = keyof typeof SCOPES;

/** A model call that failed. The message is for the user; code decides by `kind` and `scope`. */
export class ModelError extends Error {
  readonly scope: FailureScope;

  constructor(
    readonly kind: FailureKind,
    message: string,
  ) {
    super(message);
    this.scope = SCOPES[kind];
  }
}
