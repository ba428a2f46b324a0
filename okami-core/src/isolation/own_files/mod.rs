//! Leading shells and vim to keep their history and caches where a confined job can write.
//!
//! They replace their files in the home, which takes the right to write that whole folder.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::writable::cache_folder;
use crate::os::{Confinement, log_failure};
use crate::shell::Dialect;

/// The start-up files that [`redirections`] lead to, by their paths in one folder.
pub(crate) const OWN_FILES: [(&str, &str); 4] = [
    (".zshenv", include_str!("zshenv")),
    (".zshrc", include_str!("zshrc")),
    ("fish/vendor_conf.d/okami.fish", include_str!("fish")),
    ("vimrc", include_str!("vimrc")),
];

/// The variables to set for a job, which needs none if it can write its home.
///
/// The folder `own` has [`OWN_FILES`]. `cmd` is that of a job on a terminal which
/// reads the user's rc files, and `variable` looks into the job's environment.
pub(crate) fn redirections<'a>(
    confinement: &Confinement,
    cmd: Option<&str>,
    variable: impl Fn(&str) -> Option<&'a OsStr>,
    own: &Path,
) -> Vec<(OsString, OsString)> {
    let can_write = |path: &Path| confinement.writable.iter().any(|root| path.starts_with(root));
    let needed = variable("HOME").is_some_and(|home| !can_write(home.as_ref()));
    let cache = cache_folder().filter(|_| needed).map(|folder| folder.join("okami"));
    let cache =
        cache.filter(|it| log_failure("make a cache", std::fs::create_dir_all(it)).is_some());
    let Some(cache) = cache else { return Vec::new() };
    let mut all = vec![("OKAMI_CACHE".into(), cache.clone().into())];
    let mut replace = |name: &str, value: &OsStr| {
        let before = variable(name).filter(|&before| before != value);
        all.extend(before.map(|before| (format!("OKAMI_OWN_{name}").into(), before.into())));
        all.push((name.into(), value.into()));
    };
    if variable("VIMINIT").is_none() {
        let path = own.join("vimrc").to_string_lossy().into_owned();
        let escaped = path
            .chars()
            .flat_map(|c| " \\|\"%#".contains(c).then_some('\\').into_iter().chain([c]));
        replace("VIMINIT", format!("source {}", String::from_iter(escaped)).as_ref());
    }
    let Some(cmd) = cmd else { return all };
    replace("HISTFILE", cache.join("history").as_ref());
    replace("ZDOTDIR", own.as_ref());
    // Every program heeds these, so they are only for a fish that will put them back.
    let mut words = cmd.split_whitespace();
    if words.next().and_then(|program| Dialect::of(program.as_ref())) == Some(Dialect::Fish)
        && words.all(|word| word == "-i" || word == "-l")
    {
        let others = variable("XDG_DATA_DIRS").unwrap_or("/usr/local/share:/usr/share".as_ref());
        replace("XDG_DATA_DIRS", &[others, own.as_ref()].join(OsStr::new(":")));
        replace("XDG_CONFIG_HOME", cache.as_ref());
        replace("XDG_DATA_HOME", cache.as_ref());
    }
    all
}
