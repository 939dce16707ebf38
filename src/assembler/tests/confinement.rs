//! A confined build, beside a file that it must not see.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use super::*;

const SECRET: &str = "/class/secret.inc";
const LINK: &str = "/class/submission/link.inc";

/// Files in which `LINK` leads to `SECRET`.
struct Linked(BTreeMap<PathBuf, Vec<u8>>);

impl Files for Linked {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        assert_ne!(path, SECRET, "the file outside was opened");
        self.0.read(path, limit)
    }

    fn list(&self, dir: &Path) -> Vec<OsString> {
        self.0.list(dir)
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.0.real_path(path).map(|real| if real == *LINK { SECRET.into() } else { real })
    }
}

/// Builds `source` in a submission's folder. `SECRET` in it stands for the path of the file outside.
fn confined(source: &str) -> Result<Build, BuildError> {
    let main = "/class/submission/main.asm";
    let files = Linked(in_memory(&[
        (SECRET, b"db 'hidden'\n%warning hidden"),
        (LINK, b""),
        ("/class/submission/own.inc", b"db 7"),
        (main, source.replace("SECRET", SECRET).as_bytes()),
    ]));
    let confine_to = Some(vec!["/class/submission".into()]);
    let options = Options { confine_to, ..Options::default() };
    build_from(&files, &Request { inputs: vec![main.into()], options, ..Request::default() })
}

#[test]
fn a_submission_reads_its_own_files() {
    assert_eq!(
        confined("%include 'OWN.INC'\nincbin '../submission/own.inc',3").unwrap().image,
        b"\x077"
    );
}

#[test]
fn no_route_leads_out_of_a_submission() {
    let routes = [
        "%include '../secret.inc'",
        "incbin '..\\secret.inc'",
        "%include 'SECRET'",
        "%include 'link.inc'",
        "%define F 'SECRET'\n%include F",
        "%define F 'link.inc'\nincbin F",
        "%strcat F '../', 'secret.inc'\n%include F",
        "%define read inc %+ bin\ntimes 1 read 'SECRET'",
        "%deftok read 'incbin'\nread 'SECRET'",
        "%macro do 2\n%1 %2\n%endmacro\ndo %include, 'SECRET'",
        "inc\\\nbin 'SECRET'",
    ];
    for route in routes {
        let error = confined(&format!("nop\n{route}")).expect_err(route).to_string();
        assert!(error.contains("outside"), "{route}: {error}");
        assert!(!error.contains("hidden"), "{route}: {error}");
    }
}

#[test]
fn a_source_sees_no_environment_and_names_no_map_file() {
    assert_eq!(confined("[map all SECRET]\n%defstr path %!PATH\ndb path, 1").unwrap().image, [1]);
}
