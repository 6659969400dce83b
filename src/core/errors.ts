/** The text to show for anything thrown, with the causes that it wraps. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : JSON.stringify(error ?? null);
  return error.cause instanceof Error && !error.message.includes(error.cause.message)
    ? `${error.message}: ${describeError(error.cause)}`
    : error.message;
}
