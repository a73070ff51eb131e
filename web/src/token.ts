import { useSyncExternalStore } from "react";

const KEY = "wick-token";
export const TOKEN_PATTERN = "[ -~]+";

export const savedToken = () => sessionStorage.getItem(KEY);

export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token && new RegExp(`^${TOKEN_PATTERN}$`).test(token)) sessionStorage.setItem(KEY, token);
  history.replaceState(null, "", "#/");
}

const changes = new EventTarget();
let waiting: ((given: boolean) => void)[] = [];

function setWaiting(next: typeof waiting) {
  waiting = next;
  changes.dispatchEvent(new Event("change"));
}

function subscribe(notify: () => void) {
  changes.addEventListener("change", notify);
  return () => changes.removeEventListener("change", notify);
}

export const useTokenWanted = () => useSyncExternalStore(subscribe, () => waiting.length > 0);

/** Opens the token form, and tells whether the person gave a token. */
export const askForToken = () =>
  new Promise<boolean>((resolve) => setWaiting([...waiting, resolve]));

export function answerWithToken(token: string | null) {
  if (token) sessionStorage.setItem(KEY, token);
  else sessionStorage.removeItem(KEY);
  waiting.forEach((resolve) => resolve(Boolean(token)));
  setWaiting([]);
}
