export { momentsOf } from './moments';
export { statusHistory } from './history';
