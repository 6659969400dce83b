import { readdirSync, readFileSync } from 'node:fs';
import ts from 'typescript';

const ROOT = new URL('../../../', import.meta.url);

export const read = (path: string): string => readFileSync(new URL(path, ROOT), 'utf8');

export const sourceFiles = (): string[] =>
  readdirSync(new URL('src', ROOT), { recursive: true, encoding: 'utf8' })
    .filter((path) => /\.tsx?$/.test(path))
    .map((path) => `src/${path.replaceAll('\\', '/')}`)
    .sort();

/** Every string that goes through translation, in the form that is its key. */
export function translationKeys(): string[] {
  const keys = new Set<string>();
  const visit = (node: ts.Node): void => {
    if (ts.isTaggedTemplateExpression(node) && ts.isIdentifier(node.tag) && node.tag.text === 't') {
      const { template } = node;
      keys.add(
        ts.isNoSubstitutionTemplateLiteral(template)
          ? template.text
          : template.head.text + template.templateSpans.map((span, i) => `\${${i}}${span.literal.text}`).join(''),
      );
    }
    ts.forEachChild(node, visit);
  };
  for (const path of sourceFiles()) visit(ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest));
  return [...keys];
}
