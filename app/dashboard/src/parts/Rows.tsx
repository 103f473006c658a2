import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useEffect, useRef } from "react";

interface Props<T> {
  label: string;
  items: T[];
  height: number;
  /** The id of an item to bring into view. */
  shown?: string | null;
  children: (item: T) => ReactNode;
}

/** A list that renders only the rows near the visible ones. */
export function Rows<T extends { id: string }>({
  label,
  items,
  height,
  shown,
  children,
}: Props<T>) {
  const ref = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => ref.current,
    estimateSize: () => height,
    overscan: 6,
  });
  useEffect(() => {
    const index = items.findIndex(({ id }) => id === shown);
    if (index >= 0) rows.scrollToIndex(index);
    // Not when the items change, which would pull the reader back.
  }, [shown]);
  return (
    <div className="rows" ref={ref}>
      <ul aria-label={label} style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <li
            key={items[index]!.id}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            style={{ height, top: start }}
          >
            {children(items[index]!)}
          </li>
        ))}
      </ul>
    </div>
  );
}
