// SillyTavern runs macros, such as `{{setvar::x::1}}` and `<USER>`, in every text that an extension injects. It passes
// over a text several times, so one that a pass changes can become a macro for the next.

/** Each matches the first character of something that a pass would run, or would remove and so join what is around it. */
const STARTS = [
  /\{(?=\{)|\}(?=\})/,
  /<(?=(?:user|bot|char|charifnotgroup|group)>)/,
  // The new engine drops a backslash before a brace: `\{\{user\}\}` becomes `{{user}}`.
  /\\(?=[{}])/,
  // Carriage returns are dropped, and so is the new engine's marker for `{{else}}`, which opens with a NUL.
  /\r(?!\n)|\0/,
];
const START = new RegExp(STARTS.map(({ source }) => source).join('|'), 'gi');

/** Puts a zero-width space inside each macro form, so that the text reaches the model as it reads. */
export const defuseMacros = (text: string): string => text.replace(START, '$&\u200b');
