// Line icons on a grid of 16.

const PATHS = {
  terminal: "M2 3h12v10H2zM4.5 6.5l2 1.75-2 1.75M8.5 10h3",
  agent: "M3 5.5h10v7.5H3zM8 5.5V3M7 2.5h2M6 8.5v1.5M10 8.5v1.5",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  spec: "M3.5 2h9v12h-9zM6 5.5h4M6 8h4M6 10.5h2",
  schedule: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 5v3l2 1.5",
  connect: "M6.5 9.5l3-3M7 4.5l1-1a3 3 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3 3 0 0 1 3.5 8l1-1",
  details: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5v.2",
  bell: "M3 11.5h10l-1-2V7a4 4 0 0 0-8 0v2.5zM7 13.75h2",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5M8 1.5v1.5M8 13v1.5M1.5 8H3M13 8h1.5M3.4 3.4l1 1M11.6 11.6l1 1M3.4 12.6l1-1M11.6 4.4l1-1",
  dark: "M13.5 9.5A5.75 5.75 0 1 1 6.5 2.5a5 5 0 0 0 7 7",
  panel: "M2 3h12v10H2zM9.5 3v10",
  back: "M9.5 3.5L5 8l4.5 4.5",
  close: "M4 4l8 8M12 4l-8 8",
};

type Name = keyof typeof PATHS;

export function Icon({ name }: { name: Name }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: Name; label: string; onClick(): void }) {
  const { icon, label, onClick } = props;
  return (
    <button
      type="button"
      className="quiet square nodrag"
      aria-label={label}
      title={label}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}
