import { useEffect } from "react";

/** Single-key shortcuts, which rest while someone types or a dialog is open. */
export function useKeys(actions: Record<string, () => void>) {
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const action = actions[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((event.target as Element).closest("input, select, textarea, dialog")) return;
      event.preventDefault();
      action();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  });
}

/** Moves the focus to the next or previous cause or table row. */
export function focusItem(step: 1 | -1) {
  const items = [...document.querySelectorAll<HTMLElement>("[data-item]")];
  const current = items.findIndex((item) => item.contains(document.activeElement));
  const next = items[current < 0 ? 0 : current + step];
  if (next) (next.querySelector<HTMLElement>("a, button") ?? next).focus();
}

export function focusField(field: HTMLInputElement | null) {
  field?.focus();
  field?.select();
}
