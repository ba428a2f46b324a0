// A modal form, which stays open to show why its call has failed.

import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { question } from "../view";
import { sentence } from "../words";

interface Props {
  title: string;
  verb: string;
  /** It gets the form's fields by name. */
  act(field: (name: string) => string): Promise<unknown>;
  isDangerous?: boolean;
  disabled?: boolean;
  /** Another button, set apart. */
  other?: ReactNode;
  children: ReactNode;
}

export function Dialog({ title, verb, act, isDangerous, disabled, other, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [failure, setFailure] = useState("");
  const [isBusy, setBusy] = useState(false);
  useEffect(() => dialog.current?.showModal(), []);

  async function submit(form: HTMLFormElement) {
    if (isBusy || disabled) return;
    const fields = new FormData(form);
    setBusy(true);
    try {
      await act((name) => String(fields.get(name) ?? ""));
      dialog.current?.close();
    } catch (error) {
      setFailure(sentence((error as Error).message));
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={() => question.set(null)}>
      <form
        autoComplete="off"
        spellCheck={false}
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h2 id={heading}>{title}</h2>
        {children}
        {failure && (
          <p className="callout bad" role="alert">
            {failure}
          </p>
        )}
        <div className="buttons">
          {other}
          <button type="button" className="cancel" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button
            type="submit"
            className={isDangerous ? "primary danger" : "primary"}
            aria-disabled={isBusy || disabled}
          >
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
