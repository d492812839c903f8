// A served page, which asks for its cards and follows its session.

import { stayConnected } from "./live/connection.js";
import { serverCards } from "./live/server.js";
import { showSession } from "./page/session.js";

showSession(serverCards);
stayConnected();
