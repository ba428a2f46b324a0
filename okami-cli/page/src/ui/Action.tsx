// A button that makes a call, takes no second press meanwhile, and tells of a failure.

import { type ReactNode, useState } from "react";
import { attempt } from "./Notices";

interface Props {
  act(): Promise<unknown>;
  className?: string;
  disabled?: boolean;
  children: ReactNode;
}

export function Action({ act, className, disabled, children }: Props) {
  const [isBusy, setBusy] = useState(false);
  async function press() {
    if (isBusy || disabled) return;
    setBusy(true);
    await attempt(act());
    setBusy(false);
  }
  // A button that is really disabled would lose the keyboard's focus.
  return (
    <button type="button" className={className} aria-disabled={isBusy || disabled} onClick={press}>
      {children}
    </button>
  );
}
