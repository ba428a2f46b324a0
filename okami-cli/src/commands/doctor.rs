//! `okami doctor`.

use anstyle::{AnsiColor, Style};
use okami_core::{Finding, Health, Workspace};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::failure::Result;
use crate::output::{self, one_line, paint};
use crate::short::count;

/// The columns before a finding's text: its health and its subject.
const MARGIN: usize = 19;

/// Returns the exit status.
pub(super) fn run(workspace: &Workspace, json: bool) -> Result<u8> {
    let findings = workspace.diagnose();
    let number = |health| findings.iter().filter(|one| one.health == health).count() as u64;
    let (broken, warnings) = (number(Health::Broken), number(Health::Warning));
    let printed = if json {
        output::print_json(&json!({"ok": broken == 0, "findings": findings}))
    } else {
        let verdict = match (broken, warnings) {
            (0, 0) => "All is well.".to_owned(),
            (0, _) => format!("Nothing is broken; {}.", count(warnings, "warning")),
            _ => format!("{} to mend.", count(broken, "thing")),
        };
        output::print(&format!("{}\n{verdict}\n", findings.iter().map(show).collect::<String>()))
    };
    output::unless_closed(printed).map(|()| (broken > 0).into())
}

fn show(finding: &Finding) -> String {
    let (word, style) = match finding.health {
        Health::Ok => ("ok", AnsiColor::Green.on_default()),
        Health::Warning => ("warning", AnsiColor::Yellow.on_default()),
        Health::Broken => ("broken", AnsiColor::Red.on_default().bold()),
        _ => ("skipped", Style::new().dimmed()),
    };
    let subject = paint(&format!("{:<9}", one_line(&finding.subject)), Style::new().bold());
    let mut lines = wrap(&finding.detail);
    if let Some(remedy) = &finding.remedy {
        let style = if finding.health == Health::Skipped { style } else { Style::new().bold() };
        lines.extend(wrap(&format!("→ {remedy}")).iter().map(|line| paint(line, style)));
    }
    let text = lines.join(&format!("\n{:MARGIN$}", ""));
    format!("{} {subject} {text}\n", paint(&format!("{word:<8}"), style))
}

/// On a terminal, breaks `text` between words so that it stays beside the margin.
fn wrap(text: &str) -> Vec<String> {
    let room = output::terminal_width().map_or(usize::MAX, |width| width.saturating_sub(MARGIN));
    let mut lines: Vec<String> = Vec::new();
    for word in one_line(text).split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < room => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
