//! What is known of each program. One that is not here may mean anything by its arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::arg::Arg;
use super::options::Options;
use super::role::Role::{self, *};
use crate::policy::names::is_listed;

#[derive(Clone, Copy)]
pub(super) enum ProgramKind {
    /// All its operands have one role.
    Plain(Role),
    /// It packs or sends what it is given, so no option is taken to be for a file that it only uses.
    Packer,
    /// It takes no paths at all, even in options.
    NoPaths,
    /// With no operand it prints some of what it reads.
    Filter(Role),
    /// Its first operand is a pattern or a program, and with these flags it rewrites the others.
    Searcher(&'static str),
    /// It reads its operands, and with these flags rewrites them.
    Formatter(&'static str),
    /// It writes to its last operand, and does this to the others.
    Copier(Role),
    /// After its options and this many operands comes a command.
    Wrapper(usize),
    /// Its operands are joined and given to a shell.
    ShellWrapper,
    /// Its first operand is a host, and the others are joined and given to a shell there.
    Remote,
    Interpreter,
    ShellProgram,
}

use ProgramKind::*;

#[derive(Clone, Copy)]
pub(super) struct ProgramSpec {
    pub kind: ProgramKind,
    pub options: Options,
}

pub(super) const UNLISTED: ProgramSpec = ProgramSpec { kind: Plain(Mention), options: &[] };

/// A script or a program of the project's own.
pub(super) const OWN: ProgramSpec = ProgramSpec { kind: Plain(Use), options: &[] };

pub(super) fn named(name: &str) -> Option<ProgramSpec> {
    static BY_NAME: LazyLock<HashMap<&str, ProgramSpec>> = LazyLock::new(|| {
        let rows = TABLE.iter().flat_map(|&(names, kind, options)| {
            names.split_ascii_whitespace().map(move |name| (name, ProgramSpec { kind, options }))
        });
        rows.collect()
    });
    BY_NAME.get(name).copied()
}

const GREP: Options = &[
    ("-e --regexp", Pattern),
    ("-f --file", PatternFile),
    ("-A -B -C -m --after-context --before-context --context --max-count", Text),
    ("--include", Mention),
];

const RIPGREP: Options = &[
    ("-e --regexp", Pattern),
    ("-f --file", PatternFile),
    ("-A -B -C -j -m -M -r -t -T --context --max-count --max-depth --replace --type", Text),
    ("-g --glob --iglob", Mention),
];

const JQ: Options = &[("-f --from-file", PatternFile), ("--indent -o -p -I", Text)];

const GIT_MESSAGE: Options = &[("-m --author --trailer", Text), ("-F --file", Open)];

const GIT_HISTORY: Options = &[("-G -S --author --pretty", Text), ("--output", Write)];

const CURL: Options = &[
    ("-o --output -D --dump-header -c --cookie-jar", Write),
    ("-T --upload-file -K --config", Open),
    ("-E --cacert --cert --key --netrc-file --proxy-cert --proxy-key", Use),
    ("-d -F -H -b --data --data-binary --data-urlencode --form --header --json", Mention),
    ("--cookie --data-ascii", Mention),
    ("-A -X -u -w --data-raw --url --write-out", Text),
];

const SSH: Options = &[
    ("-i -F -o", Use),
    ("-E", Write),
    ("-B -D -I -J -L -O -Q -R -S -W -b -c -e -l -m -p -w", Text),
];

const CONTAINERS: Options = &[("-v --volume --mount", Mount), ("--ssh", Use)];

const NODE: Options = &[
    ("-e --eval --print", Code),
    ("-r --require", Mention),
    ("--env-file --env-file-if-exists", Load),
];

/// A row for `name:subcommand` beats the row for `name`.
#[rustfmt::skip]
const TABLE: &[(&str, ProgramKind, Options)] = &[
    (": true false return break continue shift wait sleep kill unalias shopt setopt \
      umask ulimit hash type which whereis whatis man help apropos seq expr let tr yes printenv \
      pgrep pkill killall string contains count math end case compgen complete getopts history \
      jobs logger say notify-send okami:policy", NoPaths, &[]),
    ("test [ [[ ls dir eza exa lsd stat du df realpath readlink namei lsof fuser getfacl",
        Plain(List), &[("-I --hide", Text)]),
    ("tree", Plain(List), &[("-I -L -P", Text), ("-o", Write)]),
    ("mkdir rmdir venv virtualenv uv:venv", Plain(Make), &[("-p --python", Make)]),
    ("cat tac nl less more bat batcat rev", Filter(Show), &[]),
    ("head tail", Filter(Show), &[("-c -n", Text)]),
    ("sort", Filter(Show), &[("-k -t", Text), ("-o --output", Write)]),
    ("uniq", Filter(Show), &[]),
    ("tee sponge", Filter(Write), &[]),
    ("base32 base64 column comm expand fmt fold hexdump iconv join od pr strings xxd zcat",
        Plain(Show), &[]),
    ("cut paste", Plain(Show), &[("-d", Text)]),
    ("diff", Plain(Open), &[("-I -x", Text)]),
    ("view open xdg-open git:apply git:blame git:hash-object", Plain(Open), &[]),
    ("gpg gpg2", Plain(Open), &[("--import --passphrase-file", Use), ("-o --output", Write)]),
    ("age rage", Plain(Open), &[("-i --identity", Use), ("-o --output", Write)]),
    ("age-keygen", Plain(Use), &[("-o --output", Write)]),
    ("mkcert", Plain(Text), &[("-cert-file -key-file", Write)]),
    ("source .", Plain(Load), &[]),
    ("cmp wc file cksum md5sum sha1sum sha256sum sha512sum shasum ssh-add ssh-copy-id keychain \
      dotenv-linter direnv:allow sops:exec-env cargo:run go:run npm:run npm:start npm:test pnpm:run \
      yarn:run deno:run dotnet:run", Plain(Use), &[]),
    ("git:add git:stage", Plain(Stage), &[]),
    ("touch chmod chown chgrp chattr setfacl", Plain(Adjust), &[("--reference", Look)]),
    ("rm unlink shred truncate trash trash-put patch ed ex vi vim nvim nano pico emacs micro hx \
      code subl gedit sudoedit dos2unix unix2dos gzip bzip2 xz git:rm", Plain(Change),
        &[("--reference", Look)]),
    ("rimraf", Plain(Remove), &[]),
    ("cp ln install", Copier(Open), &[("-t --target-directory", Look), ("-m -S", Text)]),
    ("mv git:mv", Copier(Remove), &[("-t --target-directory", Look)]),
    ("scp", Copier(Open), &[("-i -F -o", Use), ("-P", Text)]),
    ("sftp sshfs mosh", Plain(Mention), &[("-i -F -o --ssh", Use)]),
    ("rsync", Copier(Open), &[("-e --rsh", Shell), ("-f", Text), ("--exclude-from", Open)]),
    ("grep egrep fgrep zgrep ag ack git:grep", Searcher(""), GREP),
    ("rg", Searcher(""), RIPGREP),
    ("sed gsed", Searcher("-i --in-place"), &[("-e --expression", Pattern), ("-f --file", PatternFile)]),
    ("awk gawk mawk", Searcher(""), &[("-F -v -i", Text), ("-f", PatternFile)]),
    ("jq gojq jaq yq tomlq dasel", Searcher("-i --inplace --in-place"), JQ),
    ("fd fdfind locate", Plain(Look), &[("-E -e -t", Text)]),
    ("prettier eslint biome yamlfmt", Formatter("-w --write --fix"), &[]),
    ("curl", Plain(Address), CURL),
    ("wget", Plain(Address), &[("-O -o --output-document", Write), ("-i --post-file", Open),
        ("--ca-certificate --certificate --private-key", Use)]),
    ("tar bsdtar", Packer, &[("-C --directory", Look)]),
    ("unzip", Plain(Mention), &[("-d", Mention)]),
    ("zip 7z 7za rar zstd lz4 brotli pigz kubectl:create oc:create", Packer, &[]),
    ("docker podman nerdctl docker-compose", Plain(Mention), CONTAINERS),
    ("dotenv dotenv-cli dotenvx:run env-cmd godotenv", Wrapper(0),
        &[("-e -f --env-file --file", Load)]),
    ("gh glab", Packer, &[("-S -b -d -m -n -q -t", Text)]),
    ("pytest", Plain(Mention), &[("-k -m", Text)]),
    ("jest vitest mocha playwright journalctl", Plain(Mention), &[("-g -t", Text)]),
    ("cargo:watch watchexec nodemon", Plain(Mention), &[("-i", Text), ("-w --watch", Look)]),
    ("kubectl oc helm", Plain(Mention), &[("-o --output --sort-by", Text)]),
    ("hg:commit svn:commit jj:commit jj:describe npm:version", Plain(Mention), &[("-m", Text)]),
    ("make gmake", Plain(Mention), &[("-C --directory", Folder), ("-f", Open)]),
    ("git:commit", Plain(Stage), GIT_MESSAGE),
    ("git:stash", Plain(Mention), GIT_MESSAGE),
    ("git:cherry-pick git:merge git:notes git:revert", Plain(Text), GIT_MESSAGE),
    ("git:branch git:check-attr git:check-ignore git:config git:fetch git:pull git:push \
      git:remote git:rev-parse git:switch git:tag", Plain(Text), &[("-F --file", Open)]),
    ("git:ls-files git:ls-tree git:reset git:status", Plain(Look), &[("-x", Text)]),
    ("git:checkout", Plain(Mention), &[("-b -B", Text)]),
    ("git:diff git:log git:show git:rev-list", Plain(Mention), GIT_HISTORY),
    ("git:rebase", Plain(Text), &[("-x --exec", Shell)]),
    ("trap hyperfine concurrently tmux", Plain(Shell), &[("-c", Look)]),
    ("su script nix-shell", Plain(Mention), &[("-c --command --run", Shell)]),
    ("! not time command exec coproc noglob nohup setsid unbuffer caffeinate \
      busybox chronic valgrind bundle:exec pipenv:run poetry:run pdm:run hatch:run pnpm:exec \
      npm:exec yarn:exec", Wrapper(0), &[]),
    ("sudo doas", Wrapper(0), &[("-g -p -u --group --user", Text), ("-D --chdir", Folder)]),
    ("env", Wrapper(0), &[("-u --unset", Text), ("-C --chdir", Folder), ("-S", Shell)]),
    ("nice ionice stdbuf", Wrapper(0), &[("-c -e -i -n -o", Text)]),
    ("strace ltrace", Wrapper(0), &[("-e -p -s", Text), ("-o", Write)]),
    ("uv:run uvx npx bunx pipx:run conda:run", Wrapper(0),
        &[("-n -p --extra --from --group --package --python --with", Text),
          ("--directory", Folder), ("--env-file", Load), ("--project", Look)]),
    ("timeout taskset chrt repeat", Wrapper(1), &[("-k -s --kill-after --signal", Text)]),
    ("sshpass", Wrapper(0), &[("-f", Use), ("-P -d -p", Text)]),
    ("flock", Wrapper(1), &[("-w", Text)]),
    ("watch", ShellWrapper, &[("-n --interval", Text)]),
    ("ssh", Remote, SSH),
    ("autossh", Remote, &[("-i -F -o", Use), ("-D -J -L -M -R -l -p", Text)]),
    ("python pypy", Interpreter, &[("-c", Code), ("-W -X", Text)]),
    ("node nodejs bun tsx ts-node", Interpreter, NODE),
    ("perl ruby lua Rscript julia osascript", Interpreter, &[("-e -E", Code), ("-I -M -r", Mention)]),
    ("php", Interpreter, &[("-r", Code)]),
    ("deno:eval", Plain(Code), &[]),
    ("sh bash dash ash ksh zsh fish", ShellProgram, &[("-o -O", Text), ("--rcfile", Load)]),
];

/// Without its folder, and for an interpreter without its version.
pub(super) fn program_name(arg: &Arg) -> &str {
    let name = arg.text.rsplit('/').next().unwrap_or_default();
    let unversioned = name.trim_end_matches(|one: char| one.is_ascii_digit() || one == '.');
    if is_listed("python pypy perl ruby php lua", unversioned) { unversioned } else { name }
}
