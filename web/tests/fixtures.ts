import { test as base, expect } from "@playwright/test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seed } from "./seed";
import { serve } from "./wick";

export { expect };

interface Site {
  url: string;
  db: string;
  folder: string;
}

/** Addresses in the two seeded repositories. */
export const gears = (path: string) => `/#/${path}?repo=example/gears`;
export const clocks = (path: string) => `/#/${path}?repo=example/clocks`;

async function pullCount(url: string, repo: string) {
  const answer = await fetch(`${url}/api/v1/pulls?repo=example/${repo}`);
  return (await answer.json()).pulls?.length;
}

export const test = base.extend<object, { site: Site }>({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures from the pattern
    async ({}, use) => {
      const folder = mkdtempSync(join(tmpdir(), "wick-web-"));
      const db = seed(folder);
      const { url, stop } = await serve(db);
      try {
        await expect.poll(() => pullCount(url, "clocks"), { timeout: 30_000 }).toBe(4);
        await expect.poll(() => pullCount(url, "gears"), { timeout: 30_000 }).toBe(1);
        await use({ url, db, folder });
      } finally {
        await stop();
        rmSync(folder, { recursive: true });
      }
    },
    { scope: "worker", timeout: 120_000 },
  ],
  baseURL: ({ site }, use) => use(site.url),

  // Every test fails on a script error, a breach of the CSP, or a request to another origin.
  page: async ({ page }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) problems.push(message.text());
    });
    page.on("request", (request) => {
      const own = new URL(request.url()).origin === new URL(page.url()).origin;
      const first =
        request.isNavigationRequest() && /^(file:|http:\/\/127\.0\.0\.1:)/.test(request.url());
      if (!own && !first) problems.push(`Requested ${request.url()}`);
    });
    if (process.env.WICK_FRESH_WEB) {
      for (const file of ["app.js", "app.css"]) {
        await page.route(`**/${file}*`, (route) => route.fulfill({ path: `dist/${file}` }));
      }
    }
    await use(page);
    expect(problems).toEqual([]);
  },
});
