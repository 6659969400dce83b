export { lastCorrection, setValue, undoCorrection } from './correct';
export { statusHistory } from './history';
export { momentsOf, storyClock } from './moments';
export { likelySlips } from './slips';
