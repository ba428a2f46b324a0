// Making the mouse hit the right cell on a canvas that is zoomed. xterm.js knows of no transforms.

const EVENTS = ["mousedown", "mousemove", "mouseup", "wheel"] as const;

/** Gives the events for `screen` the coordinates that they would have at a zoom of 1. */
export function undoZoom(screen: HTMLElement, signal: AbortSignal) {
  // A drag that began here is followed beyond the edge.
  let isDragging = false;
  const adjust = (event: MouseEvent) => {
    const isHere = event.target instanceof Node && screen.contains(event.target);
    if (isHere || isDragging) {
      const { left, top, width } = screen.getBoundingClientRect();
      const zoom = width / screen.offsetWidth || 1;
      Object.defineProperties(event, {
        clientX: { value: left + (event.clientX - left) / zoom, configurable: true },
        clientY: { value: top + (event.clientY - top) / zoom, configurable: true },
      });
    }
    isDragging = event.type === "mousedown" ? isHere : isDragging && event.buttons !== 0;
  };
  for (const name of EVENTS) {
    window.addEventListener(name, adjust, { capture: true, passive: true, signal });
  }
}
