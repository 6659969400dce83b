const QUOTATION =
  /"[^"\n]*"|„[^“”"\n]*[“”"]|“[^”\n]*”|«[^»\n]*»|»[^«\n]*«|「[^」]*」|『[^』]*』|(?<![\p{L}\p{N}])['‘](?:[^'’\n]|(?<=\p{L})['’](?=\p{L}))*['’](?!\p{L})|^[—–] ?\p{Lu}[^\n]*/gmu;

/** What the characters say in a text. */
export const quotationsIn = (text: string): string[] => text.match(QUOTATION) ?? [];

/** What its narrator says. A reply that is one quotation from end to end is the narrator's. */
export function narrationOf(text: string): string {
  const narration = text.replace(QUOTATION, ' ');
  return (/\p{L}/u.test(narration) ? narration : text).replaceAll('’', "'");
}
