// Asks again and again, one request at a time.

const INTERVAL_MS = 2000;
// A server that is slow to answer is left alone for this many times as long.
const REST_FACTOR = 3;
const MAX_INTERVAL_MS = 10_000;

/** @template T */
export class Poller {
    /** @type {Error | null} why the last round failed */
    failure = null;
    #busy = false;
    #outdated = false;
    #timer = 0;
    #ask;
    #use;
    #settled;

    /** @param {() => Promise<T>} ask @param {(answer: T) => void} use @param {() => void} settled after each round */
    constructor(ask, use, settled) {
        this.#ask = ask;
        this.#use = use;
        this.#settled = settled;
    }

    /** Asks as soon as it can. An answer that is on its way is to an older question, and is dropped. */
    async refresh() {
        clearTimeout(this.#timer);
        this.#outdated = this.#busy;
        if (this.#busy || document.hidden) {
            return;
        }
        this.#busy = true;
        const began = performance.now();
        const outcome = await this.#ask().then((answer) => ({ answer }), (/** @type {Error} */ error) => ({ error }));
        this.#busy = false;
        const restMs = Math.min(MAX_INTERVAL_MS, Math.max(INTERVAL_MS, REST_FACTOR * (performance.now() - began)));
        this.#timer = setTimeout(() => this.refresh(), this.#outdated ? 0 : restMs);
        if (!this.#outdated) {
            this.failure = 'error' in outcome ? outcome.error : null;
            if ('answer' in outcome) {
                this.#use(outcome.answer);
            }
            this.#settled();
        }
    }
}
