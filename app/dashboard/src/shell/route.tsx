/** A view is a path under /view/. Whose memory, and what is open, are in the query string. */
import { type ComponentProps, type MouseEvent, useSyncExternalStore } from "react";

export type Params = Record<string, string | null>;

function watch(watcher: () => void) {
  addEventListener("popstate", watcher);
  return () => removeEventListener("popstate", watcher);
}

export function useRoute() {
  const url = new URL(useSyncExternalStore(watch, () => location.href));
  return { view: url.pathname.split("/")[2] || "live", params: url.searchParams };
}

/** Within a view the other parameters stay. Another view keeps only the user. */
function address(changes: Params, view?: string): string {
  const now = [...new URLSearchParams(location.search)];
  const kept = Object.fromEntries(view ? now.filter(([name]) => name === "user") : now);
  const params = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...kept, ...changes })) {
    if (value) params.set(name, value);
  }
  return (view ? `/view/${view}` : location.pathname) + (params.size ? `?${params}` : "");
}

export function go(changes: Params, { view, replace }: { view?: string; replace?: boolean } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes, view));
  dispatchEvent(new PopStateEvent("popstate"));
  if (view) scrollTo(0, 0);
}

export function Link({
  to = {},
  view,
  ...rest
}: ComponentProps<"a"> & { to?: Params; view?: string }) {
  useRoute();
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(to, { view });
  };
  return <a {...rest} href={address(to, view)} onClick={follow} />;
}
