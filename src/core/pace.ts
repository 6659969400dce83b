/** Awaited between the steps of long work. It lets the page draw whenever the work has held it for a while. */
export type Pace = () => Promise<void>;
