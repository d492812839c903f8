// Times in the reader's zone, and the clocks of running calls. A clock stands still under `data-stopped`.

let timeFormat;
let nextTick = 0;

function localiseTimesIn(element) {
  for (const time of $$(".toolrows time[datetime]", element)) {
    const moment = new Date(time.dateTime);
    if (Number.isNaN(moment.getTime())) continue;
    timeFormat ??= new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
    time.textContent = timeFormat.format(moment);
    time.title = time.dateTime;
  }
}

function startClocksIn(element) {
  if (!$("[data-since]", element)) return;
  clearTimeout(nextTick);
  nextTick = setTimeout(tick);
}

function elapsed(milliseconds) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function tick() {
  const clocks = $$(".toolrows [data-since]");
  for (const clock of clocks) {
    if (clock.closest("[data-stopped]")) continue;
    clock.textContent = elapsed(Date.now() - clock.dataset.since);
    clock.closest("details").style.setProperty("--_waited", `" for ${clock.textContent}"`);
  }
  if (clocks.length) nextTick = setTimeout(tick, 1000);
}
