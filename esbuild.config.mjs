import { build } from 'esbuild';

await build({
  entryPoints: { index: 'src/index.ts', worker: 'src/worker/main.ts' },
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  target: 'es2022',
  minify: true,
  keepNames: false,
  // SillyTavern's own modules, served by the host at these addresses.
  external: ['/script.js', '/scripts/*'],
  logLevel: 'warning',
});
