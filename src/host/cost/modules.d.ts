declare module '*/scripts/world-info.js' {
  export const world_info_max_recursion_steps: number;
}
