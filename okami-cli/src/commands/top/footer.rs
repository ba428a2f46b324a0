//! The last line of a frame: a question, a notice, or the keys.

use okami_core::{Kind, ProcessInfo};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::model::{Mode, Model, can_attach};
use crate::describe::{SIGNALS, is_live, label};
use crate::output::one_line;
use crate::short::fit;

pub(super) fn line(model: &Model, width: usize) -> Line<'static> {
    let who = |target: &ProcessInfo| fit(&one_line(label(target)), (width / 3).max(8));
    let (lead, keys): (Span, &[_]) = match (&model.mode, model.notice()) {
        (Mode::Confirming(target), _) => {
            let question = match target.kind {
                _ if width < 70 => format!(" Kill {}? ", who(target)),
                Kind::Terminal => format!(" Kill terminal {} and all in it? ", who(target)),
                _ => format!(" Kill {} and all it started? ", who(target)),
            };
            (question.red().bold(), &[("y", "kill"), ("n", "keep")])
        }
        (Mode::Picking { target, choice }, _) => (
            format!(" {} to {} ", SIGNALS[*choice].0, who(target)).bold(),
            &[("enter", "send"), ("esc", "cancel"), ("↑↓", "pick")],
        ),
        (Mode::Deciding { is_read: true, .. }, _) => (
            " Allow this once? ".yellow().bold(),
            &[("y", "approve"), ("n", "deny"), ("tab", "next"), ("esc", "later")],
        ),
        (Mode::Deciding { .. }, _) => (
            " There is more. ".yellow().bold(),
            &[("↓", "read on"), ("n", "deny"), ("tab", "next"), ("esc", "later")],
        ),
        (Mode::Attaching(target), _) => {
            (format!(" Attaching to {}… ", who(target)).into(), &[("esc", "cancel")])
        }
        (Mode::Filtering, _) => (
            format!(" /{}▏", one_line(&model.filter)).bold(),
            &[("enter", "keep"), ("esc", "clear")],
        ),
        (Mode::Browsing, Some(notice)) => {
            let text = fit(&format!(" {}", one_line(&notice.text)), width);
            return if notice.is_bad { Line::raw(text).red() } else { Line::raw(text) };
        }
        (Mode::Browsing, None) => return browsing_keys(model, width),
    };
    hints(lead, keys.to_vec())
}

/// The keys that would do something now, less the least useful if they do not fit.
fn browsing_keys(model: &Model, width: usize) -> Line<'static> {
    let selected = |suits: fn(&ProcessInfo) -> bool| model.selected().is_some_and(|one| suits(one));
    let is_filtered = !model.filter.is_empty();
    let all = [
        (!model.approvals().is_empty(), 0, ("a", "approvals")),
        (model.rows.len() > 1, 5, ("↑↓", "select")),
        (selected(can_attach), 1, ("enter", "attach")),
        (selected(can_attach), 7, ("r", "watch")),
        (selected(|one| !one.state.has_ended()), 3, ("s", "signal")),
        (selected(is_live), 2, ("x", "kill")),
        (selected(|_| true), 4, ("tab", if model.is_zoomed { "list" } else { "zoom" })),
        (is_filtered, 1, ("esc", "all")),
        (!is_filtered && model.rows.len() > 1, 6, ("/", "filter")),
        (true, 0, ("q", "quit")),
    ];
    let filter = if is_filtered {
        format!(" /{} ", fit(&one_line(&model.filter), 16))
    } else {
        String::new()
    };
    let up_to = |last_rank| {
        let keys = all.iter().filter(|(applies, rank, _)| *applies && *rank <= last_rank);
        hints(filter.clone().yellow(), keys.map(|(.., key)| *key).collect())
    };
    (1..=7).rev().map(up_to).find(|line| line.width() <= width).unwrap_or_else(|| up_to(0))
}

fn hints(lead: Span<'static>, keys: Vec<(&str, &str)>) -> Line<'static> {
    let keys = keys
        .into_iter()
        .flat_map(|(key, effect)| [format!(" {key}").bold().cyan(), format!(" {effect} ").dim()]);
    [lead].into_iter().chain(keys).collect()
}
