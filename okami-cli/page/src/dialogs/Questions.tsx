// The dialog that is open, if any.

import { useStore } from "../store";
import { question } from "../view";
import { AddNode } from "./AddNode";
import { AddSchedule } from "./AddSchedule";
import { Connect } from "./Connect";
import { Dialog } from "./Dialog";

export function Questions() {
  const asked = useStore(question);
  switch (asked?.ask) {
    case "add":
      return asked.kind === "schedule" ? <AddSchedule /> : <AddNode kind={asked.kind} />;
    case "connect":
      return <Connect a={asked.a} given={asked.b} />;
    case "confirm":
      return (
        <Dialog title={asked.title} verb={asked.verb} act={asked.act} isDangerous>
          <p>{asked.text}</p>
        </Dialog>
      );
    default:
      return null;
  }
}
