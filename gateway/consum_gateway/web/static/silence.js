// Ends a request whose server has stopped answering.

// A working gateway sends something every 15 s. But a slow upload, or a proxy that buffers, is
// silent too, so the page first asks whether the server is alive.
const SILENCE_MS = 20_000;
const PROBE_MS = 10_000;
const MAX_PROBES = 30;

/** Runs `request(signal, onHeard)`, which calls `onHeard` whenever bytes arrive. */
export async function unlessSilent(cancelled, request) {
  const silent = new AbortController();
  let timer;

  function listen(probes = 0) {
    clearTimeout(timer);
    const own = setTimeout(async () => {
      const mayGoOn = probes < MAX_PROBES && (await isAlive());
      if (timer !== own) return;
      if (mayGoOn) listen(probes + 1);
      else silent.abort(new Error("The server has stopped answering. Try again later."));
    }, SILENCE_MS);
    timer = own;
  }

  listen();
  try {
    return await request(AbortSignal.any([cancelled, silent.signal]), () => listen());
  } catch (error) {
    throw silent.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    timer = undefined;
  }
}

function isAlive() {
  return fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(PROBE_MS) }).then(
    (response) => response.status < 500,
    () => false,
  );
}
