// What an agent can reach, and where it can write.

import type { Permissions } from "../server/results";
import { Badge } from "../ui/Badge";
import { Facts } from "../ui/Facts";
import { visible } from "../words";
import { useWorkspace } from "../workspace";

export function AgentDetails({ permissions }: { permissions: Permissions }) {
  const { terminals, writable, backend, mode, network } = permissions;
  const { root } = useWorkspace();
  const isUnconfined = (one: (typeof terminals)[number]) =>
    !one.read_only && one.backend === "local";
  const hasWorkspace = writable?.some((path) => `${root}/`.startsWith(`${path}/`));
  const paths = writable?.filter((path) => path !== root);
  return (
    <>
      <h3>Reaches</h3>
      <ul aria-label="Reaches">
        {terminals.map((one) => (
          <li key={one.name} className="line">
            <span className="grow">{visible(one.name)}</span>
            {one.read_only ? (
              <Badge>reads only</Badge>
            ) : (
              <Badge tone={isUnconfined(one) ? "warn" : "busy"}>
                {isUnconfined(one) ? "runs commands, unconfined" : "runs commands"}
              </Badge>
            )}
          </li>
        ))}
        {!terminals.length && <li className="dim">No terminal, but for those that it opens.</li>}
      </ul>
      <h3>Can write</h3>
      {writable && terminals.some(isUnconfined) && (
        <p className="callout warn">
          In an unconfined terminal, all that you can. The jobs that it starts can write only these:
        </p>
      )}
      <ul aria-label="Can write" className="paths">
        {hasWorkspace && <li>The workspace</li>}
        {paths?.map((path) => (
          <li key={path}>
            <code>{visible(path)}</code>
          </li>
        ))}
        {!paths && <li className="callout warn">All that you can: its jobs are not confined.</li>}
        {writable?.length === 0 && <li className="dim">Nothing: it can run no command.</li>}
      </ul>
      <Facts of={{ Backend: backend, Mode: mode, Network: network ? "yes" : "no" }} />
    </>
  );
}
