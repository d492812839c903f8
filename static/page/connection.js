// A served page's connection, and the line that says how it stands.
// A browser allows one server six connections. So only some tabs keep one open, and the others ask again and again.

const KEPT_CONNECTIONS = 4;
const ASK_AGAIN_MS = 25;
const ASK_LATER_MS = 1000;
let position = $("#page").dataset.position;
let keepsConnection = false;

function showStatus({ state, text }) {
  const wasAway = $("#connection").dataset.state === "away";
  if ($("#connection").textContent !== text) $("#connection").textContent = text;
  $("#connection").dataset.state = state;
  $("#page").toggleAttribute("data-stopped", ["stalled", "stopped", "away"].includes(state));
  if (!wasAway || state === "away") return;
  searchedCards.clear();
  for (const card of $$("[data-unreachable]", turns)) refill(card.closest("div[id^=e]"));
}

function connect() {
  const events = new EventSource(url("events", keepsConnection ? { after: position } : { after: position, once: 1 }));
  const connectAfter = (milliseconds) => {
    events.close();
    setTimeout(connect, milliseconds);
  };
  const on = (name, handle) => events.addEventListener(name, (event) => {
    handle(event.data);
    position = event.lastEventId;
  });
  on("turns", putTurns);
  on("surroundings", putSurroundings);
  on("pause", () => connectAfter(document.hidden && !keepsConnection ? ASK_LATER_MS : ASK_AGAIN_MS));
  on("status", (data) => {
    const status = JSON.parse(data);
    if (status.state === "stopped") events.close();
    else settleTurns(status.turns);
    showStatus(status);
  });
  events.addEventListener("error", () => {
    if (events.readyState === EventSource.CLOSED) {
      showStatus({ state: "stopped", text: "The server no longer has this page. Open the address that it printed." });
    } else {
      showStatus({ state: "away", text: "The server is not answering. This is how the session last was." });
      connectAfter(ASK_LATER_MS);
    }
  });
}

// Each tab waits for any one of these locks, and keeps it until it is closed.
for (let slot = 0; slot < KEPT_CONNECTIONS; slot++) {
  navigator.locks.request(`connection ${slot}`, () => {
    if (keepsConnection) return;
    keepsConnection = true;
    return new Promise(() => {});
  });
}

if (!hasAllTurns) showStatus({ state: "loading", text: "Loading…" });
connect();
