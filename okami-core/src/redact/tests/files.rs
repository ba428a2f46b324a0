//! The search for files of secrets, and their formats.

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::*;

/// A workspace `w` beside a `home`.
struct Tree(tempfile::TempDir);

impl Tree {
    fn new() -> Tree {
        let tree = Tree(tempfile::tempdir().unwrap());
        tree.write("w/README", "");
        tree.write("home/.profile", "");
        tree
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    fn crowd(&self, folder: &str, count: usize) {
        (0..count).for_each(|at| fs::create_dir_all(self.at(&format!("{folder}/{at}"))).unwrap());
    }

    fn files(&self, cwd: &str) -> SecretFiles {
        let root = self.0.path().to_owned();
        let variable = move |name: &str| match name {
            "HOME" => Some(root.join("home").into()),
            "KUBECONFIG" => Some(root.join("elsewhere/cluster").into()),
            "BASE" => Some("from-the-job".into()),
            _ => None,
        };
        SecretFiles::new(&self.at("w"), &self.at(cwd), variable)
    }
}

#[test]
fn the_values_in_the_usual_credential_files_are_known() {
    // `¶` is `dev:§` in base64, and `ß` is `§`.
    let files = [
        ("home/.docker/config.json", r#"{"auths":{"r.example.test":{"auth":"¶"}}}"#),
        ("home/.config/containers/auth.json", r#"{"auths":{"r":{"identitytoken":"§"}}}"#),
        ("home/.kube/config", "users:\n- name: dev\n  user:\n    token: §\n"),
        ("elsewhere/cluster", "users:\n- user: {client-key-data: §}\n"),
        ("home/.pgpass", "db:5432:*:app:§\n"),
        ("home/.pypirc", "[pypi]\nusername = __token__\npassword = §\n"),
        ("home/.npmrc", "//r.example.test:8443/:_authToken=§\n"),
        ("w/web/.npmrc", "//r.example.test/:_password=\"ß\"\n"),
        ("home/.aws/credentials", "[default]\r\naws_secret_access_key = §\r\n"),
        ("home/.git-credentials", "https://dev:§@git.example.test\n"),
        ("home/.config/git/credentials", "https://§@git.example.test\n"),
        ("home/.netrc", "machine a\n  login dev\n  password §\n"),
        ("home/.config/gh/hosts.yml", "github.com:\n    oauth_token: §\n"),
        ("home/.cargo/credentials.toml", "[registry]\ntoken = \"§\"\n"),
        ("home/.m2/settings.xml", "<server><password>§</password></server>"),
        ("home/.my.cnf", "[client]\npassword=§\n"),
        ("home/.composer/auth.json", r#"{"github-oauth":{"github.com":"§"}}"#),
        ("home/.terraform.d/credentials.tfrc.json", r#"{"credentials":{"a":{"token":"§"}}}"#),
        ("home/.vault-token", "§"),
        ("home/.cache/huggingface/token", "§\n"),
        ("home/.ssh/deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\n§\n"),
        ("w/prod.env", "\u{feff}DB_PASSWORD=§"),
        ("w/.envrc", "use flake\nexport DB_PASSWORD=§"),
        ("w/.devcontainer/.env", "DB_PASSWORD=§"),
        ("w/a/b/c/d/e/.env", "DB_PASSWORD=§"),
        ("w/infra/prod.tfvars", "db_password = \"§\""),
        ("w/config/master.key", "§"),
        ("w/.streamlit/secrets.toml", "api_key = '§'"),
    ];
    let (tree, values) = (Tree::new(), Vec::from_iter(randoms(32, files.len() as u64)));
    for ((path, form), value) in files.iter().zip(&values) {
        let form = form.replace('¶', &BASE64_STANDARD.encode(format!("dev:{value}")));
        tree.write(path, &form.replace('ß', &BASE64_STANDARD.encode(value)).replace('§', value));
    }
    let redactor = learning(tree.files("w").news(SearchScope::Start));
    for ((path, _), value) in files.iter().zip(&values) {
        assert_eq!(redactor.redact(value), MASK, "{path}");
    }
}

#[test]
fn a_files_own_escapes_and_variables_are_read() {
    let tree = Tree::new();
    tree.write("home/.pgpass", r"db:*:*:app:k3\:Zq\\9xLm");
    tree.write("home/.git-credentials", "https://dev:k3%40Zq%2F9xLm@host");
    tree.write("home/.netrc", "machine a login dev password \"k3 Zq 9xLm\"");
    tree.write("w/.env", "STEM=k3Zq\nA_TOKEN=${BASE}-9x");
    tree.write("w/.env.local", "B_TOKEN=${STEM}-9xLm");
    let redactor = learning(tree.files("w").news(SearchScope::Start));
    for value in [r"k3:Zq\9xLm", "k3@Zq/9xLm", "k3 Zq 9xLm", "from-the-job-9x", "k3Zq-9xLm"] {
        assert_eq!(redactor.redact(value), MASK);
    }
}

#[test]
fn examples_code_and_what_is_public_give_no_secret() {
    let (tree, value) = (Tree::new(), made_up(ALNUM, 64, 0));
    for path in [
        "w/.env.example",
        "w/sample.env",
        "w/.env.dist",
        "w/secrets.py",
        "w/node_modules/a/.env",
        "w/config.json",
    ] {
        tree.write(path, &format!("A_TOKEN={value}"));
    }
    tree.write("home/.kube/config", &format!("cluster:\n  certificate-authority-data: {value}"));
    tree.write("home/.ssh/id_rsa", &format!("{}\n{value}\n", marker("BEGIN")));
    tree.write("home/.ssh/id_rsa.pub", &format!("ssh-rsa AAAA{value} dev"));
    tree.write("w/ca.pem", &format!("-----BEGIN CERTIFICATE-----\n{value}\n"));
    assert_eq!(learning(tree.files("w").news(SearchScope::Thorough)).redact(&value), value);
}

fn finds(files: &mut SecretFiles, look: SearchScope, value: &str) -> bool {
    files.news(look).iter().any(|found| found == value)
}

#[test]
fn a_crowd_of_folders_keeps_no_file_from_being_found() {
    let (tree, values) = (Tree::new(), Vec::from_iter(randoms(20, 4)));
    tree.crowd("w/a-data", 600);
    tree.crowd("w/z-data", 600);
    tree.write("w/apps/web/.env", &format!("A_TOKEN={}", values[0]));
    tree.write("w/z-data/599/.env", &format!("A_TOKEN={}", values[1]));
    tree.write("w/a-data/7/a/b/c/.env", &format!("A_TOKEN={}", values[2]));
    assert!(finds(&mut tree.files("w/a-data/7/a/b/c/d"), SearchScope::Start, &values[2]));

    let mut files = tree.files("w");
    let at_start = files.news(SearchScope::Start);
    assert!(at_start.contains(&values[0]));
    assert!(at_start.contains(&values[1]) || finds(&mut files, SearchScope::Thorough, &values[1]));
    tree.write("w/apps/api/.env", &format!("A_TOKEN={}", values[3]));
    assert!(finds(&mut files, SearchScope::Thorough, &values[3]));
}

#[test]
fn folders_that_were_deleted_no_longer_count() {
    let (tree, value) = (Tree::new(), made_up(ALNUM, 20, 0));
    tree.crowd("w/data", 600);
    let mut files = tree.files("w");
    files.news(SearchScope::Thorough);
    fs::remove_dir_all(tree.at("w/data")).unwrap();
    tree.write("w/a/b/c/d/e/.env", &format!("A_TOKEN={value}"));
    assert!(finds(&mut files, SearchScope::Thorough, &value));
}

#[test]
fn a_login_during_a_job_is_noticed_and_a_fifo_is_not_opened() {
    let (tree, value) = (Tree::new(), made_up(ALNUM, 20, 0));
    nix::unistd::mkfifo(&tree.at("w/.env"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut files = tree.files("w");
    files.news(SearchScope::Start);
    tree.write("home/.config/gh/hosts.yml", &format!("oauth_token: {value}"));
    assert!(finds(&mut files, SearchScope::Thorough, &value));
}
