import { createContext, useContext } from "react";
import { type Params, withQuery } from "./route";
import type { Repo } from "./types";

/** Null in the offline report, which has no other pages. */
export const RepoContext = createContext<Repo | null>(null);

export function useRepo() {
  const repo = useContext(RepoContext);
  if (!repo) throw new Error("This component needs a repository.");
  return repo;
}

export const pageAddress = (repo: string, path: string, params?: Params) =>
  withQuery(`#/${path}`, { repo, ...params });
