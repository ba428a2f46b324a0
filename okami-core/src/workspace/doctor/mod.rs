//! Finding out what is wrong with a machine or a workspace, and how to fix it.

mod backends;
mod check;
pub(crate) mod finding;
mod machine;
mod records;
mod shells;
mod trial;

use super::context::Context;
use crate::policy::Backend;
use check::Check;
use finding::{Finding, Health};
use trial::Scratch;

pub(crate) fn diagnose(context: &Context) -> Vec<Finding> {
    let scratch = Scratch::new(context);
    let check = |subject, look: fn(&Context) -> Vec<Finding>| {
        let workspace = context.clone();
        Check::start(subject, Health::Broken, move || look(&workspace))
    };
    let (settings, store, records) = (
        check("settings", machine::settings),
        check("store", machine::store),
        check("records", records::check),
    );
    let keeper = match scratch.as_ref().map(|scratch| scratch.trial("keeper")) {
        Ok(trial) => {
            Check::start("keeper", Health::Broken, move || vec![machine::keeper(&trial)]).finish()
        }
        Err(error) => {
            vec![
                Health::Broken
                    .of("keeper", error)
                    .with_remedy("set TMPDIR to a folder that you can write"),
            ]
        }
    };
    let settings = settings.finish();
    let works = |findings: &[Finding]| findings.iter().all(|one| one.health != Health::Broken);

    let mut trials = Vec::new();
    if let Some(scratch) = scratch.as_ref().ok().filter(|_| works(&keeper)) {
        // Settings that could not be read in time must not be read again here.
        let policy = works(&settings).then(|| context.settings().ok()).flatten();
        let policy =
            policy.map(|settings| context.pins.over(&settings.sandbox)).unwrap_or_default();
        trials.extend(shells::checks(scratch));
        trials.extend(
            [Backend::Confined, Backend::Masked, Backend::Docker]
                .map(|one| backends::check(scratch, one, &policy)),
        );
    }
    let untried = trials
        .is_empty()
        .then(|| Health::Skipped.of("shell", "no shell or backend can be tried without a keeper"));
    let rest = [store, records].into_iter().chain(trials).flat_map(Check::finish);
    let all = [machine::kernel()].into_iter().chain(keeper).chain(settings).chain(rest);

    let redactor = context.redactor();
    let hide = |text: String| redactor.redact(&text).into_owned();
    let hidden =
        |one: Finding| Finding { detail: hide(one.detail), remedy: one.remedy.map(hide), ..one };
    all.chain(untried).map(hidden).collect()
}
