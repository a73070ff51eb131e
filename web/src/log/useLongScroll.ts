import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

// Browsers limit an element's height to 17 or 33 million pixels.
const MAX_HEIGHT = 8_000_000;

/**
 * Scrolls through content of any height. Past MAX_HEIGHT the scroll bar only shows the position to
 * scale, so the wheel moves the exact position and the bar follows.
 */
export function useLongScroll(box: RefObject<HTMLElement | null>, total: number, step: number) {
  const height = Math.min(total, MAX_HEIGHT);
  const [view, setView] = useState({ top: 0, size: 0 });
  const exact = useRef({ top: 0, scrollTop: 0 });

  const scrollTo = useCallback(
    (wanted: number) => {
      const element = box.current;
      if (!element) return;
      const size = element.clientHeight;
      const top = Math.max(0, Math.min(wanted, total - size));
      element.scrollTop = top && (top * (height - size)) / (total - size);
      exact.current = { top, scrollTop: element.scrollTop };
      setView({ top, size });
    },
    [box, total, height],
  );
  const scrollBy = useCallback(
    (pixels: number) => scrollTo(exact.current.top + pixels),
    [scrollTo],
  );

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const onScroll = () => {
      const { scrollTop, clientHeight: size } = element;
      if (scrollTop === exact.current.scrollTop) return;
      const top = Math.max(0, Math.min(1, scrollTop / (height - size))) * (total - size);
      exact.current = { top, scrollTop };
      setView({ top, size });
    };
    const onWheel = (event: WheelEvent) => {
      if (event.ctrlKey || event.shiftKey) return;
      event.preventDefault();
      const unit = [1, step, element.clientHeight][event.deltaMode] ?? 1;
      element.scrollLeft += event.deltaX * unit;
      scrollBy(event.deltaY * unit);
    };
    const observer = new ResizeObserver(() => scrollBy(0));
    observer.observe(element);
    element.addEventListener("scroll", onScroll);
    if (total > height) element.addEventListener("wheel", onWheel, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
      element.removeEventListener("wheel", onWheel);
    };
  }, [box, total, height, step, scrollBy]);

  /** Centres a position, unless it is in view. */
  const reveal = useCallback(
    (position: number) => {
      const size = box.current?.clientHeight ?? 0;
      const { top } = exact.current;
      const visible = position >= top && position + step <= top + size;
      scrollTo(visible ? top : position - size / 2);
    },
    [box, step, scrollTo],
  );

  return { ...view, height, scrollBy, reveal };
}
