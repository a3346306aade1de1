//! The island's certificate authority, and what it has issued and revoked.

use anyhow::Result;
use xshell::{Shell, cmd};

const NAMES: &str = "subjectAltName=DNS:site.test,DNS:cdn.test,DNS:bank.test,DNS:inside.test";
const SETTINGS: &str =
    "[ca]\ndefault_ca=own\n[own]\ndatabase=issued\ncrlnumber=number\ndefault_md=sha256\n";

/// Writes `root.pem`, `site.key` and the certificates for that key into the shell's folder, and
/// the root's revocation list into `www`.
pub fn issue(shell: &Shell) -> Result<()> {
    let openssl = |words: &str| {
        let words = words.split(' ');
        cmd!(shell, "openssl {words...}")
            .quiet()
            .ignore_stderr()
            .run()
    };
    for name in ["root", "site"] {
        openssl(&format!(
            "genpkey -algorithm ec -pkeyopt ec_paramgen_curve:P-256 -out {name}.key"
        ))?;
    }
    openssl("req -x509 -days 2 -key root.key -out root.pem -subj /CN=root")?;
    let signed = " -CA root.pem -CAkey root.key";
    let listed =
        |file| format!("{signed} -addext crlDistributionPoints=URI:http://cdn.test/{file}");
    for (name, more) in [
        ("site", signed.into()),
        ("untrusted", String::new()),
        ("revoked", listed("root.crl")),
        ("valid", listed("root.crl")),
        ("unlisted", listed("lost.crl")),
    ] {
        openssl(&format!(
            "req -x509 -days 2 -key site.key -out {name}.pem -subj /CN={name} -addext {NAMES} \
             -addext basicConstraints=CA:FALSE{more}"
        ))?;
    }
    for (name, contents) in [("ca.cnf", SETTINGS), ("issued", ""), ("number", "01\n")] {
        shell.write_file(name, contents)?;
    }
    shell.create_dir("www")?;
    let authority = "ca -config ca.cnf -cert root.pem -keyfile root.key";
    openssl(&format!("{authority} -revoke revoked.pem"))?;
    openssl(&format!("{authority} -gencrl -crldays 2 -out list.pem"))?;
    Ok(openssl("crl -in list.pem -outform der -out www/root.crl")?)
}
