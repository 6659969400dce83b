export { Model } from './recapCalls/model';
