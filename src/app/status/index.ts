export { momentsOf } from './moments';
