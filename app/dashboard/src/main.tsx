import { createRoot } from "react-dom/client";

import { Gate } from "./access/Gate";
import { takeLink } from "./access/token";
import { Shell } from "./shell/Shell";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/views.css";

takeLink();
createRoot(document.getElementById("root")!).render(
  <Gate>
    <Shell />
  </Gate>,
);
