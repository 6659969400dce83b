export interface SendReading {
  /** Inside Winnow's interceptor. */
  winnowMs: number;
  /** From the click until the request leaves the page, less Winnow's time. */
  hostMs: number;
  /** Message texts posted to a Worker. This and `tokenizerPosts` cover the whole turn, the reply included. */
  workerTexts: number;
  tokenizerPosts: number;
}

export interface HoldReading {
  totalMs: number;
  /** The longest time without a turn of the event loop, less the save's JSON.stringify and call of fetch. */
  longestHoldMs: number;
  /** The same while a save is in flight, kept apart because the upload itself holds the thread. */
  uploadHoldMs: number;
}

interface Meter {
  /** Reads the send since the last click on the send button. */
  lastSend(): SendReading;
  watchHolds(work: () => Promise<unknown>): Promise<HoldReading>;
}

declare global {
  interface Window {
    meter: Meter;
    winnow_intercept?: (...args: unknown[]) => unknown;
  }
}

/** Runs in the loaded page, so it may use nothing from outside its own body. */
export function installMeter(): void {
  const newSend = () => ({
    clickedAt: performance.now(),
    sentAt: NaN,
    winnowMs: 0,
    posts: [] as unknown[],
    tokenizerPosts: 0,
  });
  let send = newSend();
  let saveMs = 0;
  document.querySelector('#send_but')?.addEventListener('click', () => (send = newSend()), { capture: true });

  const asSave = <T>(work: () => T): T => {
    const start = performance.now();
    const result = work();
    saveMs += performance.now() - start;
    return result;
  };

  let uploads = 0;
  let lastBeat = 0;
  let holds = { longestHoldMs: 0, uploadHoldMs: 0 };
  const beat = (): void => {
    const kind = uploads > 0 ? 'uploadHoldMs' : 'longestHoldMs';
    holds[kind] = Math.max(holds[kind], performance.now() - lastBeat - saveMs);
    lastBeat = performance.now();
    saveMs = 0;
  };

  const intercept = window.winnow_intercept;
  if (intercept) {
    window.winnow_intercept = async (...args) => {
      const start = performance.now();
      await intercept(...args);
      send.winnowMs += performance.now() - start;
    };
  }

  // Posts are only kept here and counted later, so that counting is not timed as Winnow's work.
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply(post, worker, args) {
      send.posts.push(args[0]);
      return Reflect.apply(post, worker, args);
    },
  });
  const countTexts = (value: unknown): number => {
    if (typeof value === 'string') return Number(/-\d{5}[a-z]\b/.test(value));
    return Object.values(value ?? {}).reduce((count: number, part) => count + countTexts(part), 0);
  };

  // SillyTavern calls its tokenizers through jQuery, and everything else through fetch.
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply(open, request, args) {
      if (String(args[1]).includes('/api/tokenizers/')) send.tokenizerPosts++;
      return Reflect.apply(open, request, args);
    },
  });

  const fetch = window.fetch;
  window.fetch = (input, init) => {
    const url = String(input);
    if (url.includes('/api/tokenizers/')) send.tokenizerPosts++;
    if (url.endsWith('/generate')) send.sentAt ||= performance.now();
    if (!url.endsWith('/api/chats/save')) return fetch(input, init);
    beat();
    uploads++;
    return asSave(() => fetch(input, init)).finally(() => {
      beat();
      uploads--;
    });
  };

  window.meter = {
    lastSend() {
      const { clickedAt, sentAt, winnowMs, posts, tokenizerPosts } = send;
      send = newSend();
      return { winnowMs, hostMs: sentAt - clickedAt - winnowMs, workerTexts: countTexts(posts), tokenizerPosts };
    },
    async watchHolds(work) {
      const stringify = JSON.stringify;
      JSON.stringify = new Proxy(stringify, {
        apply(target, self, args) {
          const call = (): unknown => Reflect.apply(target, self, args);
          return args[0]?.file_name && Array.isArray(args[0].chat) ? asSave(call) : call();
        },
      });
      beat();
      holds = { longestHoldMs: 0, uploadHoldMs: 0 };
      const start = performance.now();
      const heart = setInterval(beat, 1);
      await work();
      const totalMs = performance.now() - start;
      // Redrawing that the work left for later holds the thread too.
      await new Promise((resolve) => setTimeout(resolve, 500));
      clearInterval(heart);
      JSON.stringify = stringify;
      return { totalMs, ...holds };
    },
  };
}
