import { Dialog } from "../parts/Dialog";
import { go, useRoute } from "../shell/route";
import { ChainDetail } from "./ChainDetail";
import { EventDetail } from "./EventDetail";
import { FactDetail } from "./FactDetail";

/** `inlineIn` is the view that has a place of its own for that detail. */
const DRAWERS = [
  { param: "chain", title: "Chain", Detail: ChainDetail, inlineIn: "chains" },
  { param: "fact", title: "Fact", Detail: FactDetail, inlineIn: "graph" },
  { param: "event", title: "Event", Detail: EventDetail },
];

export function Drawers() {
  const { view, params } = useRoute();
  return DRAWERS.map(({ param, title, Detail, inlineIn }) => {
    const id = params.get(param);
    return (
      id &&
      view !== inlineIn && (
        <Dialog key={param} drawer title={title} onClose={() => go({ [param]: null })}>
          <Detail id={id} />
        </Dialog>
      )
    );
  });
}
