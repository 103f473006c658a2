import { type ReactNode, useState } from "react";

import { useAccess } from "../access/context";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/States";

interface Props {
  label: string;
  icon: ReactNode;
  title: string;
  children: (close: () => void) => ReactNode;
}

/** A button that opens a form. A read-only token gets neither. */
export function Correction({ label, icon, title, children }: Props) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  if (!useAccess().mayWrite) return null;
  return (
    <>
      <button className="button" onClick={() => setOpen(true)}>
        {icon} {label}
      </button>
      {open && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface FormProps {
  write: { mutate: () => void; isPending: boolean; error: Error | null };
  verb: string;
  ready?: boolean;
  danger?: boolean;
  close: () => void;
  children: ReactNode;
}

export function Form({ write, verb, ready = true, danger, close, children }: FormProps) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        write.mutate();
      }}
    >
      {children}
      <Problem error={write.error} />
      <div className="row end">
        <button type="button" className="button" onClick={close}>
          Cancel
        </button>
        <button
          className={`button ${danger ? "danger" : "primary"}`}
          disabled={!ready || write.isPending}
        >
          {verb}
        </button>
      </div>
    </form>
  );
}
