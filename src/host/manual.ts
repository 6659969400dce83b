import { t } from '../core/i18n';
import { EXTENSION_URL } from './context';

interface MarkdownLibraries {
  showdown: { Converter: new (options: object) => { makeHtml(markdown: string): string } };
  DOMPurify: { sanitize(html: string, options: { RETURN_DOM_FRAGMENT: true }): DocumentFragment };
}

export const FIRST_PAGE = new URL('docs/start.md', EXTENSION_URL);

export const isManualPage = ({ href, pathname }: URL): boolean =>
  href.startsWith(EXTENSION_URL.href) && pathname.endsWith('.md');

/** One of the Markdown pages that are installed with Winnow, with its links and pictures made absolute. */
export async function manualPage(url: URL): Promise<HTMLElement> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(t`The manual's page ${url.pathname} is not installed.`);
  const { showdown, DOMPurify } = SillyTavern.libs as unknown as MarkdownLibraries;
  const converter = new showdown.Converter({ tables: true, noHeaderId: true, literalMidWordUnderscores: true });
  const page = document.createElement('div');
  page.append(DOMPurify.sanitize(converter.makeHtml(await response.text()), { RETURN_DOM_FRAGMENT: true }));
  for (const [tag, attribute] of Object.entries({ a: 'href', img: 'src' })) {
    for (const element of page.querySelectorAll(tag))
      element.setAttribute(attribute, new URL(element.getAttribute(attribute) ?? '', url).href);
  }
  for (const link of page.querySelectorAll('a')) link.target = '_blank';
  // A wide table scrolls sideways, and the keyboard must be able to do that.
  for (const wide of page.querySelectorAll<HTMLElement>('table, pre')) wide.tabIndex = 0;
  return page;
}
