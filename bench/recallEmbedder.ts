// An embedding model for the benchmark's optional rows. Winnow does not depend on it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const MODEL = 'Xenova/all-MiniLM-L6-v2';

/** Resolves to a vector of length 1 for each text. */
export type Embedder = (texts: string[]) => Promise<number[][]>;

interface Transformers {
  env: { cacheDir: string };
  pipeline(
    task: string,
    model: string,
    options: object,
  ): Promise<(text: string, options: object) => Promise<{ data: Float32Array }>>;
}

/** @param folder Where `@huggingface/transformers` is installed. The model and the vectors are kept there too. */
export async function loadEmbedder(folder: string): Promise<Embedder> {
  if (!existsSync(join(folder, 'node_modules/@huggingface/transformers')))
    throw new Error(`Run "npm install @huggingface/transformers" in ${folder} first.`);
  const library = createRequire(join(folder, 'package.json'))('@huggingface/transformers') as Transformers;
  library.env.cacheDir = join(folder, 'cache');
  const model = await library.pipeline('feature-extraction', MODEL, {
    dtype: 'q8',
    session_options: { intraOpNumThreads: 1 },
  });
  const file = join(folder, 'vectors.json');
  const known = new Map<string, number[]>(existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : []);
  const saved = known.size;
  process.on('exit', () => known.size > saved && writeFileSync(file, JSON.stringify([...known])));
  return async (texts) => {
    for (const text of texts.filter((each) => !known.has(each))) {
      const { data } = await model(text, { pooling: 'mean', normalize: true });
      known.set(
        text,
        Array.from(data, (value) => Number(value.toFixed(4))),
      );
    }
    return texts.map((text) => known.get(text) ?? []);
  };
}
