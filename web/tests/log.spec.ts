import { clocks, expect, gears, test } from "./fixtures";
import { LONG } from "./seed";

const CURRENT = ".line[aria-current]";

test("a million lines open at the cause, scroll exactly, and can be searched", async ({ page }) => {
  const current = page.locator(CURRENT);
  await page.goto(clocks("pulls/2"));
  await page.getByRole("link", { name: `0.log:${LONG.cause}` }).click();
  await expect(current).toContainText("'hand' was not declared");
  const log = page.getByRole("region", { name: "Log" });
  const top = log.locator(".line-number").first();
  await expect(current).toBeInViewport();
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
  await expect(current).toBeInViewport();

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
  await expect(current).toContainText("step 500 done");
  await expect(page.getByText("step 501 done")).toBeInViewport();
});

test("a line's link survives a reload, and a failed fetch can be repeated", async ({ page }) => {
  await page.goto(gears("pulls/17"));
  await page.getByRole("link", { name: "test-1.log:10" }).click();
  await page.getByRole("link", { name: "12", exact: true }).click();
  await expect(page.getByText("Spare.IsSmall").first()).toBeVisible();
  await page.route("**/lines?*", (route) => route.abort(), { times: 1 });
  await page.reload();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Log of test");
  await expect(page.locator(CURRENT)).toContainText("Spare.IsSmall");
});
