//! `okami completions`, and the answers to the script that it prints.

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::engine::{ArgValueCandidates, CompletionCandidate};
use clap_complete::env::Shells;
use clap_complete::{CompleteEnv, Shell};
use okami_core::{ErrorCode, List, Tool, ToolFormat, ToolSet, Workspace};

use crate::args::{Cli, Global};
use crate::describe::{self, SIGNALS};
use crate::failure::{Failure, Result};
use crate::{open, output, short};

/// The script sets it to the name of its shell.
const VARIABLE: &str = "OKAMI_COMPLETE";
/// The one who presses Tab is after what runs, or what has lately ended.
const NEWEST_FINISHED: usize = 20;

pub(super) fn run(shell: Shell) -> Result<()> {
    let (mut script, shells) = (Vec::new(), Shells::builtins());
    let unknown = || Failure::new(ErrorCode::InvalidArgument, "that shell has no completions");
    let completer = shells.completer(&shell.to_string()).ok_or_else(unknown)?;
    completer
        .write_registration(VARIABLE, "okami", "okami", "okami", &mut script)
        .map_err(|error| Failure::new(ErrorCode::Io, error))?;
    // As a file in `fpath`, it is read at the first Tab, which it must answer too.
    if shell == Shell::Zsh {
        script.extend(b"[[ $funcstack[1] != _okami ]] || _clap_dynamic_completer_okami\n");
    }
    output::print(&String::from_utf8_lossy(&script))
}

/// If the script has run this program, prints what it offers and exits.
pub(crate) fn answer() {
    CompleteEnv::with_factory(|| with_offers(Cli::command(), "")).var(VARIABLE).complete();
}

/// Adds the names that a workspace has, and the usual spellings of values that the library reads.
fn with_offers(command: Command, parent: &str) -> Command {
    let name = command.get_name().to_owned();
    command.mut_subcommands(|inner| with_offers(inner, &name)).mut_args(|argument| {
        let words = |words: Vec<&'static str>| PossibleValuesParser::new(words);
        let names: fn(&Workspace) -> Result<Offers> =
            match (parent, name.as_str(), argument.get_id().as_str()) {
                (.., "sandbox") => {
                    return argument.value_parser(words(vec!["read-only", "normal", "yolo"]));
                }
                (_, "call", "tool") => {
                    return argument
                        .value_parser(words(Tool::all().iter().map(Tool::name).collect()));
                }
                (_, "tools", "format") => {
                    return argument.value_parser(words(ToolFormat::names().collect()));
                }
                (.., "tools") => return argument.value_parser(words(ToolSet::names().collect())),
                (.., "until") => return argument.value_parser(words(vec!["exit", "input"])),
                (_, "signal", "signal") => {
                    return argument.value_parser(words(SIGNALS.map(|it| it.0).to_vec()));
                }
                ("process", _, "id") => |workspace| processes(workspace, false),
                (_, "attach" | "screenshot", "name") => |workspace| processes(workspace, true),
                ("terminal", _, "name") | ("schedule", "add", "terminal") => terminals,
                ("schedule", action, "name") if action != "add" => schedules,
                ("graph", "connect" | "disconnect", "a" | "b")
                | ("graph", "remove" | "permissions", "name" | "agent") => nodes,
                (_, "approve" | "deny", "id") => approvals,
                _ => return argument,
            };
        argument.add(ArgValueCandidates::new(move || candidates(names).unwrap_or_default()))
    })
}

/// Each word, and what it stands for.
type Offers = Vec<(String, String)>;

fn candidates(names: fn(&Workspace) -> Result<Offers>) -> Option<Vec<CompletionCandidate>> {
    let words = Vec::from_iter(std::env::args_os().skip_while(|word| word != "--"));
    let value = |flags: &[&str]| {
        let pair = words.array_windows().rfind(|[flag, _]| flags.iter().any(|it| flag == it));
        pair.and_then(|[_, value]| value.to_str()).map(str::to_owned)
    };
    let global = Global {
        workspace: value(&["-w", "--workspace"]).map(|path| {
            match (path.strip_prefix("~/"), std::env::home_dir()) {
                (Some(rest), Some(home)) => home.join(rest),
                _ => path.into(),
            }
        }),
        agent_workspace: value(&["-a", "--agent-workspace"]),
        actor: value(&["--as"]),
        sandbox: None,
        json: false,
    };
    let offers = names(&open::briefly(&global).ok()?).ok()?.into_iter();
    let offer = |(word, help): (String, String)| {
        let help = short::fit(&output::one_line(&short::fit(&help, 60)), 60);
        CompletionCandidate::new(word).help(Some(help.into()))
    };
    Some(offers.filter(|(word, _)| is_plain(word)).map(offer).collect())
}

/// An agent picks names, and bash would put one on the person's line with no quotes.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it))
}

fn processes(workspace: &Workspace, only_attachable: bool) -> Result<Offers> {
    let mut all =
        workspace.list(List::new().limit(usize::MAX).finished(NEWEST_FINISHED))?.processes;
    all.retain(|one| !only_attachable || (one.interactive && !one.state.has_ended()));
    let mut seen = std::collections::HashSet::new();
    let offers = all.into_iter().map(|one| {
        let label = Some(describe::label(&one)).filter(|it| is_plain(it)).unwrap_or(&one.id);
        (label.to_owned(), one.cmd)
    });
    Ok(offers.filter(|(label, _)| seen.insert(label.clone())).collect())
}

fn terminals(workspace: &Workspace) -> Result<Offers> {
    let all = workspace.graph()?.nodes.into_iter().filter_map(|node| match node.kind {
        okami_core::NodeKind::Terminal { open, .. } => {
            Some((node.name, if open { "open" } else { "closed" }.to_owned()))
        }
        _ => None,
    });
    Ok(all.collect())
}

fn nodes(workspace: &Workspace) -> Result<Offers> {
    Ok(workspace.graph()?.nodes.into_iter().map(|node| (node.name, String::new())).collect())
}

fn schedules(workspace: &Workspace) -> Result<Offers> {
    Ok(workspace.schedules()?.into_iter().map(|one| (one.name, one.cmd)).collect())
}

fn approvals(workspace: &Workspace) -> Result<Offers> {
    Ok(workspace.approvals()?.into_iter().map(|one| (one.id, one.cmd)).collect())
}
