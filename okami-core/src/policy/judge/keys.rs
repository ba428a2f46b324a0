//! `openssl` and `ssh-keygen`, which use, show or overwrite a key by their other arguments.

use super::access::{touch, touch_all, touch_values};
use super::arg::Arg;
use super::options::ParsedArgs;
use super::role::Role;
use super::state::Judge;
use crate::Result;
use crate::policy::names::is_listed;

const USED_BY_OPENSSL: &str = "-CA -CAfile -CAkey -cert -certfile -config -inkey -key -keyfile \
    -kfile -pass -passin -passout -peerkey -prverify -sign -signer -signkey";
/// Subcommands that print a certificate, a digest or a verdict, whatever else their input holds.
const NON_PRINTING_OPENSSL: &str = "crl dgst md5 req sha1 sha256 sha512 verify x509";

pub(super) fn openssl(judge: &mut Judge, args: &[Arg]) -> Result<()> {
    let subcommand = args.first().map_or("", |arg| &arg.text);
    let has = |flag| args.iter().any(|arg| arg.is(flag));
    let prints_nothing = is_listed(NON_PRINTING_OPENSSL, subcommand)
        || is_listed("dsa ec pkey rsa", subcommand)
            && !has("-text")
            && (has("-pubout") || has("-RSAPublicKey_out") || has("-noout"));
    for pair in args.windows(2).filter(|pair| !pair[1].text.starts_with('-')) {
        let role = match &*pair[0].text {
            "-out" | "-keyout" => Role::Write,
            "-subj" | "-addext" => Role::Text,
            // A bundle has the key in it.
            "-inkey" if subcommand == "pkcs12" => Role::Open,
            option if prints_nothing || is_listed(USED_BY_OPENSSL, option) => Role::Use,
            _ => Role::Open,
        };
        touch(judge, &pair[1], role)?;
    }
    Ok(())
}

pub(super) fn ssh_keygen(judge: &mut Judge, args: &[Arg]) -> Result<()> {
    let options =
        &[("-f -s", Role::Use), ("-C -E -I -N -O -P -V -Y -a -b -m -n -t -z", Role::Text)];
    let parsed = ParsedArgs::new(args, options);
    let role = if parsed.has("-c -p") {
        Role::Change
    } else if parsed.has("-i") {
        Role::Open
    } else if parsed.has("-B -F -H -L -R -e -l -y") || parsed.values_of("Y").next().is_some() {
        Role::Use
    } else {
        Role::Write
    };
    touch_values(judge, &parsed)?;
    touch_all(judge, parsed.values_of("f"), role)?;
    touch_all(judge, parsed.operands.iter().copied(), Role::Use)
}
