//! What is allowed by what is on the disk, in git or in a variable.

use std::process::Command;

use super::Scratch;

impl Scratch {
    fn sh(&self, script: &str) {
        let mut sh = Command::new("sh");
        sh.args(["-ec", script]).current_dir(&self.project).env("HOME", &self.home);
        assert!(sh.status().unwrap().success(), "{script}");
    }
}

#[test]
fn a_secrets_file_can_be_used_and_not_shown_copied_or_overwritten() {
    assert!(Scratch::with_secrets().check_table(include_str!("uses.txt")) >= 240);
}

#[test]
fn a_secrets_file_can_be_made_where_there_is_none_or_an_empty_one() {
    let scratch = Scratch::bare();
    let table = "cp .env.example .env\ncp .env{.example,}\nmv new .env\necho A=1 >> .env
openssl genrsa -out key.pem\nssh-keygen -f ~/.ssh/id_ed25519\ncurl -o credentials.json example.com";
    scratch.check_table(table);
    scratch.write(".env key.pem", "");
    scratch.check_table(table);
}

#[test]
fn git_may_add_what_it_tracks_already() {
    for (init, then) in [
        ("", ""),
        ("", "git update-index --index-version 4"),
        ("", "touch a; git add -N a"),
        ("--object-format=sha256", ""),
        ("", "git commit -qm a; mv .git ../main.git; echo gitdir: ../main.git >.git"),
    ] {
        let scratch = Scratch::bare();
        scratch.write(".env .env.development web/.env.test web/dev.key", "A=1");
        scratch.sh(&format!(
            "rm -r .git; git init -q {init}; git config user.name a; git config user.email a@b.c
             git add .env.development web src\n{then}"
        ));
        scratch.check_table(
            "git add .env.development\ngit add web/.env.test web/dev.key\ncd web && git add .env.test
git -C web add ../.env.development\ngit commit -m a .env.development
[env_file]\ngit add .env\ngit add .env.development .env\ngit add -p .env.development
git diff .env.development\ngit checkout .env.development\ncat .env.development",
        );
    }
}

#[test]
fn protect_lets_no_program_use_or_make_a_file() {
    let mut scratch = Scratch::with_secrets();
    scratch.policy = scratch.policy.clone().protect(".env").protect("*.tfstate");
    scratch.check_table(
        "node --env-file .env.local app.js\n[protected]\nnode --env-file .env app.js\n. ./.env
echo > new.tfstate\n./run a.tfstate",
    );
}

#[test]
fn what_may_be_empty_is_also_judged_as_empty() {
    Scratch::with_secrets().check_table(
        r#"rm -rf ~/build/$UNSET
rm -rf "$UNSET"
rm -rf ~/cache-$UNSET
rm -rf ~/${UNSET:?}
rm -rf "${UNSET:?no folder}"/*
rm -rf ~/${UNSET:-build}
: "${UNSET:?}"; rm -rf ./$UNSET
set -euo pipefail; rm -rf ~/$UNSET
[ -n "$UNSET" ] && rm -rf ./"$UNSET"
rm -rf ./$RANDOM ./$$
D=build; rm -rf ./$D
D=$(mktemp -d); rm -rf "$D"/*
for d in $(cat list); do rm -rf ./$d; done
while read d; do rm -rf "./$d"; done < list
clean() { rm -rf "$1"/*; }; clean build
mv $UNSET .
[okami_files]
rm -rf ~/$UNSET
rm -rf "$HOME/${UNSET}"
rm -rf ~/"$UNSET"/
rm -rf ./$UNSET/*
rm -rf $UNSET/
rm -rf ~/$UNSET$ALSO_UNSET
rm -rf ~/${UNSET%/}
rm -rf ~/${UNSET//a/b}
rm -rf ~/${UNSET[0]}
rm -rf ./$1
rm -rf ~/$(cat missing)
D=$(cat missing); rm -rf ~/$D
D=$UNSET; rm -rf ~/$D
D=build; unset D; rm -rf ~/$D
cd $UNSET && rm -rf *
cd "$UNSET" && rm -rf *
clean() { rm -rf ~/"$1"; }; clean
sh -c 'rm -rf ~/$UNSET'
sudo rm -rf ../$UNSET
mv ~/$UNSET /tmp/old
find ./$UNSET -delete
find $UNSET -type f -delete
rsync -a --delete /tmp/x/ ~/$UNSET
git clean -fdx ./$UNSET"#,
    );
}
