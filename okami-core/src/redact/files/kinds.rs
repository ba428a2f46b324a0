//! Which files hold secrets, by their names, and how each is read.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::redact::key_block::{self, KeyBlock};
use crate::redact::listing::listed_with;
use crate::redact::names::is_secret_name;
use crate::redact::random::is_random;
use crate::redact::text::is_any;
use crate::redact::variables::{add_json, held_by, placed_in};

/// Folders of the home, and of a project, in which programs keep their credentials.
pub(super) const FOLDERS: &str = ".aws .azure .bundle .cargo .claude .codex .composer .dbt .docker \
    .gem .gradle .huggingface .kaggle .kube .m2 .oci .pulumi .ssh .streamlit .terraform.d";
/// Programs' folders with credentials in `~/.config` and `~/.cache`.
pub(super) const CONFIG_FOLDERS: &str = "composer containers doctl gcloud gh git glab-cli hcloud \
    huggingface netlify pip pypoetry rclone stripe";

/// Variables that name a file of credentials, or several.
pub(super) const FILE_VARIABLES: [(&str, FileKind); 8] = [
    ("AWS_CONFIG_FILE", FileKind::Settings),
    ("AWS_SHARED_CREDENTIALS_FILE", FileKind::Settings),
    ("GOOGLE_APPLICATION_CREDENTIALS", FileKind::Settings),
    ("KUBECONFIG", FileKind::Settings),
    ("NETRC", FileKind::Netrc),
    ("NPM_CONFIG_USERCONFIG", FileKind::Settings),
    ("PGPASSFILE", FileKind::Pgpass),
    ("REGISTRY_AUTH_FILE", FileKind::Settings),
];
/// And those that name a folder of them.
pub(super) const FOLDER_VARIABLES: [&str; 3] = ["CARGO_HOME", "DOCKER_CONFIG", "GH_CONFIG_DIR"];

/// Files of settings with credentials, in any folder.
const SETTINGS: &str = ".boto .databrickscfg .dev.vars .dockercfg .flaskenv .gemrc \
    .git-credentials .my.cnf .npmrc .pg_service.conf .pypirc .s3cfg .secrets .terraformrc .yarnrc \
    .yarnrc.yml auth.json kubeconfig local.settings.json";
/// File names that count only in a program's own folder.
const IN_FOLDERS: &str = "accesstokens.json application_default_credentials.json auth.toml \
    cli.toml config config.json config.toml config.yaml config.yml gradle.properties hosts.yml \
    kaggle.json pip.conf profiles.yml rclone.conf settings.xml";
const DATA: &str = "cfg conf ini json properties toml xml yaml yml";
const CODE: &str = "cjs go html js jsx md mjs py rb rs swp ts tsx";
const EXAMPLES: &str = "dist example examples sample template tmpl tpl";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    /// Names and values, in any syntax.
    Settings,
    Pgpass,
    Netrc,
    /// A private key, or nothing but a token.
    Key,
}

impl FileKind {
    /// The kind of the file `name`, if it may hold secrets.
    pub(super) fn of(name: &str, in_programs_folder: bool) -> Option<FileKind> {
        let is = |list, word: &str| is_any(list, word.as_bytes());
        let name = name.to_ascii_lowercase();
        let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
        let first = name.trim_start_matches('.').split(['.', '-', '_']).next().unwrap_or_default();
        // Every file in the workspace comes by here, so the lists are gone through only for a few.
        let kind = match (first, ending) {
            (_, "env" | "envrc" | "tfvars") => FileKind::Settings,
            ("env" | "envrc", _) if name.starts_with('.') => FileKind::Settings,
            ("env", "local" | "dev" | "development" | "prod" | "production") => FileKind::Settings,
            ("credentials" | "secrets", _)
                if ending.is_empty() || stem.is_empty() || is(DATA, ending) =>
            {
                FileKind::Settings
            }
            ("service" | "serviceaccount" | "serviceaccountkey", "json")
                if name.contains("account") =>
            {
                FileKind::Settings
            }
            ("client", "json") if name.starts_with("client_secret") => FileKind::Settings,
            ("pgpass", _) => FileKind::Pgpass,
            ("netrc", "netrc" | "") | ("authinfo", "authinfo") => FileKind::Netrc,
            (_, "pem" | "key" | "p8" | "vault-token") => FileKind::Key,
            ("id", "") => FileKind::Key,
            ("auth" | "kubeconfig" | "local", _) if is(SETTINGS, &name) => FileKind::Settings,
            _ if name.starts_with('.') && is(SETTINGS, &name) => FileKind::Settings,
            _ if !in_programs_folder => return None,
            _ if is(IN_FOLDERS, &name) => FileKind::Settings,
            // A key in `.ssh` can have any name.
            _ if ending.is_empty() && !name.starts_with("known_hosts") => FileKind::Key,
            _ => return None,
        };
        let is_example = name.split(['.', '-', '_']).any(|part| is(EXAMPLES, part));
        Some(kind).filter(|_| !is_example && !is(CODE, ending))
    }

    /// No more of a file is read.
    fn max_bytes(self) -> u64 {
        if self == FileKind::Key { 32 << 10 } else { 1 << 20 }
    }

    /// The secrets in the file at `path`, which has `text`.
    pub(super) fn secrets(
        self,
        path: &Path,
        text: &str,
        defined: &mut HashMap<String, String>,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Vec<String> {
        let passwords = |all: Vec<String>| held_by(all.iter().map(|one| ("password", one)));
        match self {
            FileKind::Settings => settings(text, defined, environment),
            FileKind::Pgpass => passwords(text.lines().filter_map(pgpass).collect()),
            FileKind::Netrc => passwords(netrc(text)),
            FileKind::Key if !text.trim().contains(char::is_whitespace) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let is_secret = is_secret_name(&name) && !name.contains("pub");
                let token = Some(text.trim()).filter(|token| is_random(token.as_bytes()));
                Vec::from_iter(token.filter(|_| is_secret).map(str::to_owned))
            }
            FileKind::Key => key(path, text),
        }
    }
}

fn settings(
    text: &str,
    defined: &mut HashMap<String, String>,
    environment: &dyn Fn(&str) -> Option<String>,
) -> Vec<String> {
    let mut found = Vec::new();
    if let Ok(json) = serde_json::from_str(text) {
        add_json("", &json, &mut found);
        return found;
    }
    found = [listed_with(text, defined, environment), placed_in(text)].concat();
    // npm keeps a password in base64.
    for (_, encoded) in text.lines().filter_map(|line| line.split_once("_password=")) {
        let decoded = BASE64_STANDARD.decode(encoded.trim().trim_matches('"')).unwrap_or_default();
        found.extend(held_by(String::from_utf8(decoded).map(|password| ("password", password))));
    }
    found
}

/// The fifth field of a line, in which a backslash escapes a colon or itself.
fn pgpass(line: &str) -> Option<String> {
    let (mut fields, mut chars) = (vec![String::new()], line.chars());
    while let Some(next) = chars.next() {
        match next {
            ':' if fields.len() < 5 => fields.push(String::new()),
            '\\' => fields.last_mut()?.extend(chars.next()),
            _ => fields.last_mut()?.push(next),
        }
    }
    fields.into_iter().nth(4)
}

/// The word after each `password`, as it stands and as it is without its quotes.
fn netrc(text: &str) -> Vec<String> {
    let bare = Vec::from_iter(text.split_whitespace().map(str::to_owned));
    let unquoted = text.lines().filter(|line| line.contains('"')).filter_map(shlex::split);
    let after_password = |words: Vec<String>| {
        let pairs =
            words.windows(2).filter(|pair| pair[0] == "password" && !pair[1].starts_with('"'));
        Vec::from_iter(pairs.map(|pair| pair[1].clone()))
    };
    unquoted.chain([bare]).flat_map(after_password).collect()
}

/// The lines of the private keys in `text`, but for those that are in the public key too.
fn key(path: &Path, text: &str) -> Vec<String> {
    let markers = text.match_indices(key_block::LITERAL);
    let starts =
        Vec::from_iter(markers.filter_map(|(at, _)| key_block::start(text.as_bytes(), at)));
    let mut hits = Vec::new();
    KeyBlock::default().walk(text.as_bytes(), &starts, &mut hits);
    let public = (!hits.is_empty()).then(|| read(&path.with_added_extension("pub"), FileKind::Key));
    let public = public.and_then(Result::ok).unwrap_or_default();
    let lines = hits.into_iter().filter(|hit| hit.sure).filter_map(|hit| text.get(hit.secret));
    lines.filter(|line| line.len() >= 16 && !public.contains(line)).map(str::to_owned).collect()
}

pub(super) fn read(path: &Path, kind: FileKind) -> io::Result<String> {
    let mut bytes = Vec::new();
    // A password manager can put a FIFO there, which a read would block on.
    if path.is_file() {
        File::open(path)?.take(kind.max_bytes()).read_to_end(&mut bytes)?;
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
