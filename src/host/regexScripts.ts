import * as engine from '/scripts/extensions/regex/engine.js';

export type InstalledScript = Record<string, unknown>;

/** The Regex extension's scripts: global, the open character's and the current preset's. */
export const installedScripts = (): InstalledScript[] =>
  Object.values(engine.SCRIPT_TYPES).flatMap((type) => engine.getScriptsByType(type));

export async function switchOffScripts(scripts: readonly InstalledScript[]): Promise<void> {
  const chosen = (script: InstalledScript): boolean =>
    scripts.some((other) => other.id === script.id && other.findRegex === script.findRegex);
  for (const type of Object.values(engine.SCRIPT_TYPES)) {
    const list = engine.getScriptsByType(type);
    if (!list.some(chosen)) continue;
    await engine.saveScriptsByType(
      list.map((script) => (chosen(script) ? { ...script, disabled: true } : script)),
      type,
    );
  }
}
