export { refreshMemory } from '../handlers/recaps';
