//! Drawing a frame: the title, the list, the preview and the choice of signals.

use okami_core::{Actor, Backend, Phase, ProcessInfo};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, BorderType, Clear, Paragraph, Widget, Wrap};
use unicode_width::UnicodeWidthStr;

use super::model::{Mode, Model};
use super::{approval, footer, list};
use crate::describe::{SIGNALS, is_live, label};
use crate::output::one_line;
use crate::short::{self, fit};

/// With fewer rows than this to share, the list has them all.
const MIN_FOR_BOTH: u16 = 8;

pub(super) fn all(model: &mut Model, buffer: &mut Buffer) {
    let area = buffer.area;
    let asks = !matches!(model.mode, Mode::Browsing);
    let [top, body, bottom] = Layout::vertical([
        Constraint::Length((area.height >= 5).into()),
        Constraint::Fill(1),
        Constraint::Length((area.height >= 2 || asks).into()),
    ])
    .areas(area);
    title(model, top, buffer);
    model.viewport.preview = (0, 0);
    if let Mode::Deciding { approval, first_row, is_read } = &mut model.mode {
        *is_read |= approval::draw(approval, first_row, body, buffer);
        model.viewport.rows = body.height.into();
    } else if model.rows.is_empty() {
        emptiness(model, body, buffer);
    } else {
        // The list keeps some spare rows, so that the preview does not jump at each new job.
        let needed = u16::try_from(model.rows.len() + 1).unwrap_or(u16::MAX);
        let height = match body.height {
            _ if model.is_zoomed => 0,
            all @ ..MIN_FOR_BOTH => all,
            all => needed.clamp(all / 3, all / 2),
        };
        let [above, below] =
            Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(body);
        if !above.is_empty() {
            list::draw(model, above, buffer);
        }
        preview(model, below, buffer);
    }
    if let Mode::Picking { target, choice } = &model.mode {
        picker(target, *choice, body, buffer);
    }
    footer::line(model, area.width.into()).render(bottom, buffer);
}

fn title(model: &Model, area: Rect, buffer: &mut Buffer) {
    let mut tally = Vec::from_iter(model.snapshot.is_none().then(|| " reading… ".dim()));
    if let Some(Ok(snapshot)) = &model.snapshot {
        let number =
            |phase| snapshot.rows.iter().filter(|row| row.process.state.phase() == phase).count();
        let asking = snapshot.rows.iter().filter(|row| row.process.needs_person).count();
        let is_needed = asking + snapshot.approvals.len() > 0;
        tally.extend(is_needed.then(|| " needs you ".magenta().bold().reversed()));
        let parts = [
            (snapshot.approvals.len(), "to approve", Style::new().yellow().bold()),
            (number(Phase::Running), "running", Style::new().green()),
            (number(Phase::Stopped), "stopped", Style::new().yellow()),
            (number(Phase::Lost), "lost", Style::new().yellow()),
            (snapshot.unreadable, "unreadable", Style::new().red()),
            (number(Phase::Exited), "exited", Style::new().dim()),
        ];
        let parts = parts.into_iter().filter(|(number, ..)| *number > 0);
        tally.extend(
            parts.map(|(number, word, style)| Span::styled(format!(" {number} {word} "), style)),
        );
    }
    let name = " okami ".bold().cyan();
    let tally = fitting(tally, usize::from(area.width).saturating_sub(name.width()));
    let actor = match &model.actor {
        Actor::Human => String::new(),
        agent => format!("as {} in ", one_line(agent.name())),
    };
    let room =
        usize::from(area.width).saturating_sub(name.width() + actor.width() + tally.width() + 1);
    let root = folder(&model.root.to_string_lossy(), room);
    Line::from(vec![name, actor.into(), root.dim()]).render(area, buffer);
    tally.right_aligned().render(area, buffer);
}

/// As many of `spans`, from the first, as fit whole.
fn fitting(spans: Vec<Span<'_>>, mut room: usize) -> Line<'_> {
    let fits = |span: &Span| room.checked_sub(span.width()).map(|left| room = left).is_some();
    spans.into_iter().take_while(fits).collect()
}

/// A path with `~` for the home, and without its first folders if it is wider than `room`.
fn folder(path: &str, room: usize) -> String {
    let home = std::env::var("HOME").ok().filter(|home| home.len() > 1);
    let within = home.and_then(|home| path.strip_prefix(&home));
    let path = match within.filter(|rest| rest.is_empty() || rest.starts_with('/')) {
        Some(rest) => format!("~{}", one_line(rest)),
        None => one_line(path).into(),
    };
    let ends = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    [path.clone()].into_iter().chain(ends).find(|form| form.width() <= room).unwrap_or_default()
}

fn emptiness(model: &Model, area: Rect, buffer: &mut Buffer) {
    let lines = match &model.snapshot {
        None => Vec::new(),
        Some(Err(error)) => vec![
            Line::raw(one_line(error.message()).into_owned()).red(),
            Line::raw("okami doctor says how to mend it.").dim(),
        ],
        Some(Ok(snapshot)) if !snapshot.rows.is_empty() => {
            vec![Line::raw(format!("Nothing has \"{}\".", one_line(&model.filter)))]
        }
        Some(Ok(snapshot)) if snapshot.unreadable > 0 => {
            vec![Line::raw("No record can be read; okami doctor says why.")]
        }
        Some(Ok(_)) => vec![
            Line::raw("Nothing has run here yet.").bold(),
            Line::raw("What you or an agent start will show at once:").dim(),
            Line::default(),
            Line::raw("okami process start -- make").cyan(),
            Line::raw("okami terminal open main").cyan(),
        ],
    };
    let above = area.height.saturating_sub(lines.len() as u16 + 1) / 2;
    let area = Rect { y: area.y + above, height: area.height - above, ..area };
    Paragraph::new(lines).centered().wrap(Wrap { trim: true }).render(area, buffer);
}

fn preview(model: &mut Model, area: Rect, buffer: &mut Buffer) {
    // It has no margin, so that a terminal as wide as this window fits.
    let [rule, inside] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    model.viewport.preview = (inside.width.into(), inside.height.into());
    let Some(process) = model.selected() else { return };
    caption(model, process, rule, buffer);
    match model.preview().map(|preview| &preview.rows) {
        None => {}
        Some(Err(cause)) => Paragraph::new(one_line(cause).yellow())
            .wrap(Wrap { trim: true })
            .render(inside, buffer),
        Some(Ok(rows)) if rows.is_empty() => {
            if is_live(process) { "No output yet." } else { "No output." }
                .dim()
                .render(inside, buffer)
        }
        Some(Ok(rows)) => Text::from_iter(rows.iter().map(String::as_str)).render(inside, buffer),
    }
}

/// The rule above the preview, which says whose it is.
fn caption(model: &Model, process: &ProcessInfo, area: Rect, buffer: &mut Buffer) {
    let (state, style) = list::state(process);
    let name = fit(&one_line(label(process)), usize::from(area.width / 2));
    let when = match process.ended_at {
        Some(at) => Some(format!("{} ago", short::age(at))),
        None => (!process.state.has_ended()).then(|| format!("pid {}", process.pid)),
    };
    let place = format!(" {}/{} ─", model.place + 1, model.rows.len());
    let mut spans =
        vec!["─ ".dim(), format!("{name} ").bold(), Span::styled(format!(" {state} "), style)];
    let details = [
        when,
        process.name.as_ref().map(|_| process.id.to_string()),
        Some(process.backend.to_string()).filter(|_| process.backend != Backend::Local),
    ];
    spans.extend(details.into_iter().flatten().map(|detail| format!(" {detail} ").dim()));
    let mut line = fitting(spans, usize::from(area.width).saturating_sub(place.width()));
    let rest = usize::from(area.width).saturating_sub(line.width() + place.width());
    line.push_span(("─".repeat(rest) + &place).dim());
    line.render(area, buffer);
}

fn picker(target: &ProcessInfo, choice: usize, area: Rect, buffer: &mut Buffer) {
    let area = area.centered(Constraint::Length(43), Constraint::Length(SIGNALS.len() as u16 + 2));
    let title = format!(" Signal {} ", fit(&one_line(label(target)), 30));
    let frame =
        Block::bordered().border_type(BorderType::Rounded).border_style(Style::new().cyan());
    let frame = frame.title(title.bold());
    let inside = frame.inner(area);
    // With a cell more at each side, so that no wide character is left reaching into it.
    Clear.render(area.outer(Margin::new(1, 0)).intersection(buffer.area), buffer);
    frame.render(area, buffer);
    let hidden = (choice + 1).saturating_sub(inside.height.into());
    for ((place, (name, effect)), row) in SIGNALS.iter().enumerate().skip(hidden).zip(inside.rows())
    {
        let (number, name) = (format!(" {} ", place + 1), format!(" {name:<6}"));
        let line = match place == choice {
            true => Line::raw(number + &name + effect).reversed(),
            false => Line::from(vec![number.dim(), name.into(), effect.dim()]),
        };
        line.render(row, buffer);
    }
}
