import { clocks, expect, test } from "./fixtures";
import { LONG } from "./seed";

const CURRENT = ".line[aria-current]";

test.beforeEach(async ({ page }) => {
  await page.goto(clocks("pulls/2"));
  await page.getByRole("link", { name: `0.log:${LONG.cause}` }).click();
  await expect(page.locator(CURRENT)).toContainText("'hand' was not declared");
});

test("a million lines scroll exactly, from end to end", async ({ page }) => {
  const log = page.getByRole("region", { name: "Log" });
  const top = log.locator(".line-number").first();
  await expect(page.locator(CURRENT)).toBeInViewport();
  expect(await log.locator(".line").count()).toBeLessThan(60);

  const start = Number(await top.textContent());
  await log.hover();
  await page.mouse.wheel(0, 100);
  await expect(top).toHaveText(String(start + 5));
  await page.keyboard.press("ArrowUp");
  await expect(top).toHaveText(String(start + 4));

  await page.keyboard.press("Home");
  await expect(log.getByText("step 1 done")).toBeInViewport({ ratio: 1 });
  await log.evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await expect(log.getByText(`step ${LONG.lines} done`)).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("c");
  await expect(page.locator(CURRENT)).toBeInViewport();
});

test("search visits each match, and lines have links", async ({ page }) => {
  const current = page.locator(CURRENT);
  await page.keyboard.press("/");
  await page.keyboard.type("needle (\n");
  await expect(current).toContainText("Needle (1234)");
  await expect(current.locator("mark")).toHaveText("Needle (");
  await page.keyboard.press("n");
  await expect(page.getByText("2 of 3 lines")).toBeVisible();
  await page.keyboard.press("N");
  await expect(current).toContainText("Needle (1234)");
  await page.keyboard.press("N");
  await expect(current).toContainText("Needle (999999)");

  await page.keyboard.press("/");
  await page.keyboard.type("haystack\n");
  await expect(page.getByText("No line matches")).toBeVisible();

  await page.keyboard.press("g");
  await page.keyboard.type("500\n");
  await page.getByRole("link", { name: "501", exact: true }).click();
  await page.reload();
  await expect(current).toContainText("step 501 done");
  await expect(current).toBeInViewport();
});

test("lines that fail to load can be fetched again", async ({ page }) => {
  await page.route("**/lines?from=1&*", (route) => route.abort(), { times: 1 });
  await page.keyboard.press("Home");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByText("step 1 done")).toBeVisible();
});
