// Starts the page.

import "@xterm/xterm/css/xterm.css";
import "@xyflow/react/base.css";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/canvas.css";
import "./styles/panel.css";
import { createRoot } from "react-dom/client";
import { App } from "./App";
import { stayConnected } from "./server/calls";

const page = document.getElementById("page");
if (page) createRoot(page).render(<App />);
void stayConnected();
