import { createRequire } from 'node:module';
import { join } from 'node:path';

export type Tokenizer = (text: string) => number[];

interface Tiktoken {
  encoding_for_model(model: string): { encode_ordinary(text: string): Uint32Array };
}

/** SillyTavern's own tokenizer library, with the encoding that it uses for an unknown Chat Completion model. */
export function loadTokenizer(appDir: string): Tokenizer {
  const tiktoken = createRequire(join(appDir, 'server.js'))('tiktoken') as Tiktoken;
  const encoding = tiktoken.encoding_for_model('gpt-3.5-turbo');
  return (text) => [...encoding.encode_ordinary(text)];
}

/** Encodes each text once, since the requests of one chat repeat most of their messages. */
export function remembering(encode: Tokenizer): Tokenizer {
  const known = new Map<string, number[]>();
  return (text) => {
    const tokens = known.get(text) ?? encode(text);
    known.set(text, tokens);
    return tokens;
  };
}
