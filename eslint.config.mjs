import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

const HOST_GLOBALS = ['SillyTavern', 'toastr'];
const BROWSER_GLOBALS = ['window', 'document', 'fetch', 'Worker', '$', 'jQuery', 'localStorage'];

/** One layer of the architecture: the layers it may not import, and the globals it may not touch. */
const layer = (name, forbiddenLayers, forbiddenGlobals) => ({
  files: [`src/${name}/**`],
  rules: {
    'no-restricted-imports': ['error', { patterns: forbiddenLayers.map((other) => `**/${other}/**`) }],
    'no-restricted-globals': ['error', ...forbiddenGlobals],
  },
});

export default tseslint.config(
  { ignores: ['dist', 'coverage', 'test-results'] },
  js.configs.recommended,
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-dynamic-delete': 'off',
      'max-lines': ['error', 300],
    },
  },
  layer(
    'core',
    ['app', 'host', 'ui', 'worker', 'features'],
    [...HOST_GLOBALS, ...BROWSER_GLOBALS, 'setTimeout', 'performance', 'Date'],
  ),
  layer('app', ['host', 'ui', 'worker', 'features'], [...HOST_GLOBALS, ...BROWSER_GLOBALS]),
  layer('worker', ['host', 'ui', 'features'], [...HOST_GLOBALS, 'window', 'document']),
  layer('host', ['ui', 'features'], []),
  layer('ui', ['worker', 'features'], HOST_GLOBALS),
  layer('features', ['worker'], HOST_GLOBALS),
  {
    files: ['**/*.{ts,mjs}'],
    ignores: ['src/**'],
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: { ...globals.node, ...globals.browser, SillyTavern: 'readonly' } },
  },
);
