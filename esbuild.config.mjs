import { build } from 'esbuild';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

// The languages of src/core/recall/languages.ts. Each is a file of its own, so that a chat loads only what it uses.
const STEMMERS = {
  en: 'english',
  de: 'german',
  fr: 'french',
  es: 'spanish',
  pt: 'portuguese',
  it: 'italian',
  nl: 'dutch',
  ru: 'russian',
  uk: 'ukrainian',
};
const stemmers = Object.entries(STEMMERS).map(([code, name]) => [`stemmers/${code}`, `@orama/stemmers/${name}`]);

const { metafile } = await build({
  entryPoints: {
    index: 'src/index.ts',
    worker: 'src/worker/main.ts',
    recall: 'src/worker/recall.ts',
    ...Object.fromEntries(stemmers),
  },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  minify: true,
  // SillyTavern's own modules, served by the host at these addresses.
  external: ['/script.js', '/scripts/*'],
  logLevel: 'warning',
  metafile: true,
});

// The bundled libraries' licences require their notices to travel with the code.
const bundled = Object.keys(metafile.inputs).flatMap(
  (path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
);
const notices = [...new Set(bundled)].sort().map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => /^licen[sc]e/i.test(entry));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8').replaceAll('\r', '').trim()}\n`;
});
writeFileSync('dist/LICENSES.txt', notices.join('\n---\n\n'));
