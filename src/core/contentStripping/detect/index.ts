import { t } from '../../i18n';

export interface Proposal {
  name: string;
  pattern: string;
  flags: string;
  keep_latest: number;
  matches: number;
}

export const detectBlocks: (replies: readonly string[], speakers?: readonly string[]) => Proposal[] = () => [];

export const patternFromExample: (example: string, replies: readonly string[]) => Proposal = () => {
  throw new Error(t`No safe pattern can be made from this text.`);
};
