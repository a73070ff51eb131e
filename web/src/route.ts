import { useSyncExternalStore } from "react";

export type Params = Record<string, string | number | undefined>;

export function withQuery(path: string, params: Params) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(params)) {
    if (value !== undefined) query.set(key, String(value));
  }
  return String(query) ? `${path}?${query}` : path;
}

function parse(hash: string) {
  const [, path = "", query] = /^#?\/?([^?]*)(.*)/.exec(hash) ?? [];
  return { path, params: Object.fromEntries(new URLSearchParams(query)) };
}

function subscribe(notify: () => void) {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export const useRoute = () => parse(useSyncExternalStore(subscribe, () => location.hash));

/** The address of this page with some parameters changed. */
export function here(changes: Params) {
  const { path, params } = parse(location.hash);
  return withQuery(`#/${path}`, { ...params, ...changes });
}

export const go = (address: string) => location.assign(address);
