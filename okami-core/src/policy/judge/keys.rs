//! `openssl` and `ssh-keygen`, which use, show or overwrite a key by their other arguments.

use super::Judge;
use super::access::Role;
use super::expand::Arg;
use super::options::ParsedArgs;
use crate::Result;
use crate::policy::names::is_listed;

const USED_BY_OPENSSL: &str = "-CA -CAfile -CAkey -cert -certfile -config -inkey -key -keyfile \
    -kfile -pass -passin -passout -peerkey -prverify -sign -signer -signkey";
/// These print a certificate, a digest or a verdict, whatever else their input holds.
const DISCREET_OPENSSL: &str = "crl dgst md5 req sha1 sha256 sha512 verify x509";

impl Judge<'_> {
    pub(super) fn openssl(&mut self, args: &[Arg]) -> Result<()> {
        let subcommand = args.first().map_or("", |arg| &arg.text);
        let has = |flag| args.iter().any(|arg| arg.is(flag));
        let is_discreet = is_listed(DISCREET_OPENSSL, subcommand)
            || is_listed("dsa ec pkey rsa", subcommand)
                && !has("-text")
                && (has("-pubout") || has("-RSAPublicKey_out") || has("-noout"));
        for pair in args.windows(2).filter(|pair| !pair[1].text.starts_with('-')) {
            let role = match &*pair[0].text {
                "-out" | "-keyout" => Role::Write,
                "-subj" | "-addext" => Role::Text,
                // A bundle has the key in it.
                "-inkey" if subcommand == "pkcs12" => Role::Open,
                option if is_discreet || is_listed(USED_BY_OPENSSL, option) => Role::Use,
                _ => Role::Open,
            };
            self.touch(&pair[1], role)?;
        }
        Ok(())
    }

    pub(super) fn ssh_keygen(&mut self, args: &[Arg]) -> Result<()> {
        let options =
            &[("-f -s", Role::Use), ("-C -E -I -N -O -P -V -Y -a -b -m -n -t -z", Role::Text)];
        let sorted = ParsedArgs::new(args, options);
        let role = if sorted.has("-c -p") {
            Role::Change
        } else if sorted.has("-i") {
            Role::Open
        } else if sorted.has("-B -F -H -L -R -e -l -y") || sorted.values_of("Y").next().is_some() {
            Role::Use
        } else {
            Role::Write
        };
        self.touch_values(&sorted)?;
        self.touch_all(sorted.values_of("f"), role)?;
        self.touch_all(sorted.operands.iter().copied(), Role::Use)
    }
}
