export { lastCorrection, setValue, undoCorrection } from './correct';
export { statusHistory } from './history';
export { momentsOf } from './moments';
export { likelySlips } from './slips';
