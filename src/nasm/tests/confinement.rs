//! A confined build, beside a file that it must not see.

use std::fs;

use super::*;

/// Builds `source` in a submission's folder. `SECRET` in it stands for the path of the file outside.
fn confined(source: &str) -> (Result<Build, BuildError>, tempfile::TempDir) {
    let root = tempfile::tempdir().unwrap();
    let (submission, secret) = (root.path().join("submission"), root.path().join("secret.inc"));
    fs::create_dir(&submission).unwrap();
    fs::write(&secret, "db 'hidden'\n%warning hidden").unwrap();
    fs::write(submission.join("own.inc"), "db 7").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, submission.join("link.inc")).unwrap();
    fs::write(submission.join("main.asm"), source.replace("SECRET", secret.to_str().unwrap()))
        .unwrap();
    let inputs = vec![submission.join("main.asm")];
    let options = Options { confine_to: Some(vec![submission]), ..crate::options() };
    (build_from(&HostFiles, &Request { inputs, options, ..Request::default() }), root)
}

#[test]
fn a_submission_reads_its_own_files() {
    assert_eq!(
        confined("%include 'OWN.INC'\nincbin '../submission/own.inc',3").0.unwrap().image,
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
        let error = confined(&format!("nop\n{route}")).0.expect_err(route).to_string();
        assert!(error.contains("outside") || error.contains("cannot confine"), "{route}: {error}");
        assert!(!error.contains("hidden"), "{route}: {error}");
    }
}

#[test]
fn a_source_cannot_write_a_map_file() {
    let (_, root) = confined("[map all SECRET]\nnop");
    assert_contains(&fs::read_to_string(root.path().join("secret.inc")).unwrap(), "hidden");
}
