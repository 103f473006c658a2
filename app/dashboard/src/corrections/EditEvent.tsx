import type { EventFieldsFragment } from "athena-client";
import { Pencil } from "lucide-react";
import { useState } from "react";

import { athena } from "../data/client";
import { useWrite } from "../data/writing";
import { Correction, Form } from "./Correction";

export function EditEvent({ event }: { event: EventFieldsFragment }) {
  return (
    <Correction label="Edit" icon={<Pencil />} title="Edit this event">
      {(close) => <Editor event={event} close={close} />}
    </Correction>
  );
}

function Editor({ event, close }: { event: EventFieldsFragment; close: () => void }) {
  const [content, setContent] = useState(event.content);
  const write = useWrite(() => athena.editEvent({ id: event.id, content }), close);
  const ready = content.trim() !== "" && content !== event.content;
  return (
    <Form write={write} verb="Replace the text" ready={ready} close={close}>
      <label className="field">
        Text
        <textarea rows={6} value={content} onChange={({ target }) => setContent(target.value)} />
      </label>
      <p className="muted">
        The old text goes for good, with the facts that rest on it alone. The new text is read
        afresh.
      </p>
    </Form>
  );
}
