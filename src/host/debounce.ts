export { debounce } from '/scripts/utils.js';
