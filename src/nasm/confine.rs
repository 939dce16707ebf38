//! Keeps NASM from reading files that were not staged.
//!
//! Staging replaces every file name that is written out. Macros can make both a name and the
//! directive that reads it, though, so on Linux the kernel (Landlock) confines NASM itself. Where it
//! cannot, a source that has the means to make a name is refused.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use super::lexer::{Class, Token, tokens, words};
use super::stage::usage_of;

/// Directives that turn strings into words, rename words or probe for files.
const WORD_MAKERS: &[&str] = &[
    "%deftok",
    "%ideftok",
    "%tok",
    "%defalias",
    "%idefalias",
    "%pathsearch",
    "%ipathsearch",
    "%require",
];

/// Whether a line reads a file that it does not name in a string, or could paste such a line together.
pub fn may_compute_a_name(line: &[u8]) -> bool {
    let words: Vec<Token> = words(line).collect();
    let reads_unnamed_file = words.iter().enumerate().any(|(index, word)| {
        word.is_any(WORD_MAKERS)
            || usage_of(word).is_some() && words.get(index + 1).and_then(Token::unquoted).is_none()
    });
    reads_unnamed_file
        || tokens(line).any(|token| is_compound_parameter(&token))
        || tokens(line).zip(tokens(line).skip(1)).any(pastes)
}

/// `%1bin` is a parameter and a word, and `%?` is the name of the macro itself.
fn is_compound_parameter(token: &Token) -> bool {
    match token.text {
        [b'%', b'0'..=b'9', rest @ ..] => !rest.iter().all(u8::is_ascii_digit),
        text => text.starts_with(b"%?"),
    }
}

/// Whether NASM may join what two touching tokens expand to.
fn pastes((left, right): (Token, Token)) -> bool {
    let ends_word = left.class == Class::Word || left.is_any(&[")", "}"]);
    let starts_word = right.class == Class::Word || right.is_any(&["%", "{"]);
    ends_word && starts_word || left.is("%") && right.is_any(&["+", "[", "{", "!", "*"])
}

/// Starts NASM able to touch only `stage`, or gives `None` if this system cannot enforce that.
#[cfg(target_os = "linux")]
pub fn spawn(command: &mut Command, stage: &Path) -> Option<io::Result<Child>> {
    use landlock::{
        ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
        path_beneath_rules,
    };

    let program = Path::new(command.get_program()).to_owned();
    static LIBRARIES: std::sync::OnceLock<Vec<String>> = std::sync::OnceLock::new();
    let libraries = LIBRARIES.get_or_init(|| libraries_of(&program));
    let restrict_this_thread = || {
        let everything = AccessFs::from_all(ABI::V1);
        let run = AccessFs::ReadFile | AccessFs::Execute;
        Ruleset::default()
            .handle_access(everything)?
            .create()?
            .add_rules(path_beneath_rules([stage], everything))?
            .add_rules(path_beneath_rules(libraries, run))?
            .add_rules(path_beneath_rules([&program], run))?
            .restrict_self()
    };
    // A restriction is for life and is inherited, so a thread is spent on it.
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| {
            (restrict_this_thread().ok()?.ruleset == RulesetStatus::FullyEnforced)
                .then(|| command.spawn())
        });
        thread.join().ok().flatten()
    })
}

/// What the dynamic loader opens to start a program, as glibc's loader lists it. With another
/// loader it is the system's library folder, and the listing shows a source that reads from there.
#[cfg(target_os = "linux")]
fn libraries_of(program: &Path) -> Vec<String> {
    let trace = Command::new(program).env_clear().env("LD_TRACE_LOADED_OBJECTS", "1").output();
    let trace =
        trace.map(|trace| String::from_utf8_lossy(&trace.stdout).into_owned()).unwrap_or_default();
    let listed = trace.split_whitespace().filter(|word| word.starts_with('/'));
    let rest = if trace.is_empty() { "/lib" } else { "/etc/ld.so.cache" };
    listed.chain([rest]).map(str::to_owned).collect()
}

#[cfg(not(target_os = "linux"))]
pub fn spawn(_: &mut Command, _: &Path) -> Option<io::Result<Child>> {
    None
}

#[cfg(test)]
mod tests {
    use super::may_compute_a_name;

    #[test]
    fn every_way_to_paste_a_directive_is_noticed() {
        let lines = [
            "%include NAME",
            "times 1 incbin %1",
            "inc %+ bin",
            "inc%[x]",
            "%1bin",
            "%1%2",
            "f(inc)f(bin)",
            "%deftok x 'a'",
            "%{1}x",
        ];
        for line in lines {
            assert!(may_compute_a_name(line.as_bytes()), "{line}");
        }
    }

    #[test]
    fn ordinary_macros_and_includes_are_not_suspected() {
        for line in [
            "%include 'a.inc' ; inc%1",
            "x: incbin \"a\", 2",
            "%%next: mov [bx+%1], %2",
            "jmp %%next",
            "db 10 % 3, '%+'",
        ] {
            assert!(!may_compute_a_name(line.as_bytes()), "{line}");
        }
    }
}
