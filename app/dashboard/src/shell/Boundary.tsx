import { Component, type ReactNode } from "react";

import { Problem } from "../parts/States";

/** Keeps the navigation when a view fails, as when its script has gone in an upgrade. */
export class Boundary extends Component<{ children: ReactNode }, { error: Error | null }> {
  override state = { error: null };

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Problem error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
