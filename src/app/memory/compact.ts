export { compactNow } from '../handlers/compact';
