// Server-sent events that come back after a restart, and the mark that says whether the page is live.

const RETRY_MS = 500;
const SILENCE_MS = 40_000;

/** Calls `handlers[name](data)` for each event. `mark` is an element of class `live`. */
export function listen(address, handlers, mark = document.querySelector(".live")) {
  let source, timer;

  function show(state) {
    document.body.dataset.connection = state;
    if (mark && mark.textContent !== state) mark.textContent = mark.dataset.state = state;
  }

  function stop() {
    source?.close();
    clearTimeout(timer);
  }

  function retry() {
    stop();
    show("disconnected");
    timer = setTimeout(connect, RETRY_MS);
  }

  function connect() {
    stop();
    source = new EventSource(address);
    source.onerror = retry;
    for (const [name, handle] of Object.entries({ beat() {}, ...handlers })) {
      source.addEventListener(name, (event) => {
        clearTimeout(timer);
        timer = setTimeout(retry, SILENCE_MS);
        show("live");
        handle(JSON.parse(event.data));
      });
    }
  }

  // A browser allows six connections to a server, so tabs out of sight give theirs back.
  document.addEventListener("visibilitychange", () => (document.hidden ? stop() : connect()));
  connect();
}
