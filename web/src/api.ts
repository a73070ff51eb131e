import { useCallback, useEffect, useState } from "react";
import { type Params, withQuery } from "./route";
import { askForToken, savedToken } from "./token";

interface Options {
  method?: "POST" | "DELETE";
  body?: object;
  signal?: AbortSignal;
}

export async function request<T>(path: string, options: Options = {}): Promise<T> {
  const { method, body, signal } = options;
  const token = savedToken();
  const response = await fetch(`api/v1/${path}`, {
    method,
    signal,
    body: body && JSON.stringify(body),
    headers: {
      ...(body && { "Content-Type": "application/json" }),
      ...(token && { Authorization: `Bearer ${token}` }),
    },
  }).catch(() => {
    throw new Error("The server did not answer. Check that wick serve is running.");
  });
  if (response.status === 401) {
    if (await askForToken()) return request(path, options);
    throw new Error("This needs the server's token. Try again, and enter it.");
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? `The server's answer (${response.status}) could not be read.`);
}

export interface Query<T> {
  data?: T;
  error?: string;
  reload: () => void;
}

/** Reads from the API, unless the path is null. Reloading keeps the old data until new arrives. */
export function useApi<T>(path: string | null, params: Params = {}): Query<T> {
  const url = path && withQuery(path, params);
  const [result, setResult] = useState<{ url: string; data?: T; error?: string }>();
  const [loads, setLoads] = useState(0);
  useEffect(() => {
    if (!url) return;
    const controller = new AbortController();
    const { signal } = controller;
    request<T>(url, { signal }).then(
      (data) => signal.aborted || setResult({ url, data }),
      (error: Error) => signal.aborted || setResult({ url, error: error.message }),
    );
    return () => controller.abort();
  }, [url, loads]);
  const reload = useCallback(() => {
    setResult((old) => (old?.error ? undefined : old));
    setLoads((count) => count + 1);
  }, []);
  return { ...(result?.url === url && result), reload };
}

/** Reloads this long after each answer. */
export function usePoll({ data, reload }: Query<unknown>, milliseconds: number | null) {
  useEffect(() => {
    if (!data || milliseconds === null) return;
    const timer = setTimeout(reload, milliseconds);
    return () => clearTimeout(timer);
  }, [data, reload, milliseconds]);
}

export function useWrite(onDone: () => void) {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  async function write(path: string, options: Options) {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await request(path, options);
      setState({});
      onDone();
    } catch (error) {
      setState({ error: (error as Error).message });
    }
  }
  return { ...state, write };
}
