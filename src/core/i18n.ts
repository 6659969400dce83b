type Translator = (key: string) => string;

let translate: Translator = (key) => key;

/** Installs the host's dictionary. Without one, every string stays English. */
export function setTranslator(translator: Translator): void {
  translate = translator;
}

/** Marks a string that users read. Keys have SillyTavern's form: `${0}` stands for the first value. */
export function t(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  const key = parts.reduce((joined, part, i) => `${joined}\${${i - 1}}${part}`);
  return translate(key).replace(/\$\{(\d+)\}/g, (_, i: string) => String(values[Number(i)] ?? ''));
}
