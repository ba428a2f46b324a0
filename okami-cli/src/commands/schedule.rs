//! `okami schedule`.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use okami_core::{Outcome, ScheduleInfo, ScheduleRun, ScheduledCommand, Timing, Workspace};
use serde_json::json;

use crate::args::{ScheduleCommand, command_line};
use crate::failure::Result;
use crate::output;
use crate::table::{self, Column};

pub(super) fn run(workspace: &Workspace, command: ScheduleCommand, json: bool) -> Result<()> {
    let report = |info: &ScheduleInfo| {
        let summary = match info.next_due {
            Some(due) => format!("{}: {}, next at {}", info.name, info.timing, local(due)),
            None => format!("{}: {}, paused", info.name, info.timing),
        };
        output::report(json, info, &summary)
    };
    match command {
        ScheduleCommand::List => list(workspace, json),
        ScheduleCommand::Add { name, terminal, agent, timeout, cron, tz, every, cmd } => {
            let timing = every.map_or_else(
                || Timing::cron(&cron.unwrap_or_default(), tz.as_deref()),
                Timing::every,
            )?;
            if let Some(agent) = agent {
                return report(&workspace.add_prompt(&name, &agent, timing, &cmd.join(" "))?);
            }
            let cmd = ScheduledCommand::new(command_line(&cmd)?);
            let cmd = timeout.into_iter().fold(cmd, ScheduledCommand::timeout);
            let info = workspace.add_schedule(&name, &terminal.unwrap_or_default(), timing, cmd)?;
            if let Err(error) = workspace.check(&info.cmd, "") {
                output::warn(format_args!("as things stand, it would be blocked: {error}"));
            }
            report(&info)
        }
        ScheduleCommand::Resume { name } => {
            let info = workspace.resume_schedule(&name)?;
            let terminal = workspace.terminal(info.terminal.as_deref().unwrap_or_default());
            match terminal.and_then(|terminal| terminal.info()) {
                _ if info.agent.is_some() => {}
                Ok(terminal) if terminal.restart_pending => {
                    output::note("its terminal waits for a restart")
                }
                Ok(terminal) if !terminal.process.state.has_ended() => {}
                _ => output::note("its terminal is closed, and what falls due meanwhile is missed"),
            }
            report(&info)
        }
        ScheduleCommand::Pause { name } => report(&workspace.pause_schedule(&name)?),
        ScheduleCommand::Run { name } => {
            let run = workspace.run_schedule(&name)?;
            output::report(json, &run, &format!("{name}: run {} {}", run.run, run.outcome))
        }
        ScheduleCommand::History { name } => {
            history(&name, &workspace.schedule_history(&name)?, json)
        }
        ScheduleCommand::Remove { name } => {
            workspace.remove_schedule(&name)?;
            if json { output::print_json(&json!({"removed": name})) } else { Ok(()) }
        }
    }
}

fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %T").to_string()
}

fn list(workspace: &Workspace, json: bool) -> Result<()> {
    let all = workspace.schedules()?;
    if json {
        return output::print_json(&json!({"schedules": all}));
    }
    if all.is_empty() {
        return output::print_lines(&format!(
            "No schedules in {}.",
            crate::describe::place(workspace)
        ));
    }
    let rows = || all.iter();
    table::print(vec![
        Column::plain("NAME", rows().map(|one| &one.name)).at_most(12),
        Column::plain("TERMINAL", rows().map(|one| one.terminal.as_deref().unwrap_or("-")))
            .at_most(10),
        Column::plain("AGENT", rows().map(|one| one.agent.as_ref().map_or("", |it| it.name())))
            .at_most(10),
        Column::plain("WHEN", rows().map(|one| one.timing.to_string())).at_most(17),
        Column::plain("NEXT", rows().map(|one| one.next_due.map_or("paused".into(), local))),
        Column::plain(
            "LAST",
            rows().map(|one| {
                one.last_run.as_ref().map(|run| run.outcome.to_string()).unwrap_or_default()
            }),
        ),
        Column::plain("COMMAND", rows().map(|one| &one.cmd)),
    ])
}

fn history(name: &str, runs: &[ScheduleRun], json: bool) -> Result<()> {
    if json {
        return output::print_json(&json!({"runs": runs}));
    }
    if runs.is_empty() {
        return output::print_lines(&format!("{name} has not fallen due."));
    }
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let outcome = |run: &ScheduleRun| match run.count {
        1 => run.outcome.to_string(),
        count => format!("{} x{count}", run.outcome),
    };
    if let Some(run) = runs.iter().rfind(|run| run.outcome == Outcome::Blocked) {
        output::note(&format!(
            "run {} was blocked: {}",
            run.run,
            run.reason.as_deref().unwrap_or_default()
        ));
    }
    let rows = || runs.iter();
    table::print(vec![
        Column::plain("RUN", rows().map(|run| run.run.to_string())),
        Column::plain("DUE", rows().map(|run| local(run.due))),
        Column::plain("OUTCOME", rows().map(outcome)),
        Column::plain(
            "EXIT",
            rows().map(|run| or_dash(run.exit_code.map(|code| code.to_string()))),
        ),
        Column::plain("COMMAND", rows().map(|run| or_dash(run.command.map(|id| id.to_string())))),
        Column::plain("NOTE", rows().map(note)),
    ])
}

fn note(run: &ScheduleRun) -> &str {
    let by_hand = if run.manual { "by hand" } else { "" };
    run.rule.as_deref().or(run.reason.as_deref()).unwrap_or(by_hand)
}
