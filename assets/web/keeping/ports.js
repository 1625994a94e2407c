// A browser keeps work apart for each port, so earlier work can seem to have vanished.

import { say } from "./notes.js";

const YEAR_SECONDS = 365 * 24 * 3600;
const TOLD = "bnapp.told-of-ports";

// Cookies, unlike storage, are shared by all the ports of a host.
export function markPort() {
  if (location.port) document.cookie = `bnapp-work-${location.port}=1; path=/; max-age=${YEAR_SECONDS}; samesite=strict`;
}

export function workElsewhere() {
  const ports = [...document.cookie.matchAll(/\bbnapp-work-(\d+)=/g)].map(([, port]) => port);
  const others = ports.filter((port) => port !== location.port);
  return others.length ? `This browser also keeps work for port ${others.join(" and ")}. Start the app on that port to see it.` : "";
}

export function mentionHiddenWork(busyPort, hasWorkHere) {
  const busy = busyPort &&
    `Port ${busyPort} was busy, so the app is on port ${location.port}. Work that you did on port ${busyPort} is safe, but shows only there. ` +
    "If the app is still running there, use that one; otherwise free the port and start it again.";
  const text = busy || (hasWorkHere ? "" : workElsewhere());
  if (!text || sessionStorage.getItem(TOLD)) return;
  sessionStorage.setItem(TOLD, "1");
  say("ports", text, { closes: true });
}
