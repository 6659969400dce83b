import * as utils from '/scripts/utils.js';

export const readFile = (file: File): Promise<string> => utils.getFileText(file);

/** The type is one to which no browser adds an ending of its own. */
export const download = (name: string, text: string): void => utils.download(text, name, 'application/octet-stream');
