import { createContext, useContext } from "react";

import type { Access } from "./token";

export const AccessContext = createContext<Access | null>(null);
export const useAccess = () => useContext(AccessContext)!;

/** The user whose memory is on show. */
export const UserContext = createContext("");
export const useUser = () => useContext(UserContext);
