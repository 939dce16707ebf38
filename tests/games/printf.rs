//! The routine against the C library's, and the format string against a model of the game.

use super::*;
use std::collections::BTreeSet;

/// What the screen shows once P1 holds `crosses` and P2 `circles`.
fn model(crosses: u16, circles: u16, status: &str) -> String {
    let mark = |square: u16| {
        [(crosses, " X "), (circles, " O ")]
            .into_iter()
            .find(|(set, _)| set & 1 << square != 0)
            .map_or("   ", |(_, mark)| mark)
    };
    let rows = [0, 3, 6]
        .map(|first| [first, first + 1, first + 2].map(mark).join("|").trim_end().to_owned());
    format!("{}\n{status}\n", rows.join("\n---------\n"))
}

/// Plays on from a position to each that has not been seen. `sets` are P1's squares and P2's.
fn explore(machine: &Machine, sets: [u16; 2], seen: &mut BTreeSet<[u16; 2]>) {
    let mover = (sets[0] | sets[1]).count_ones() as usize % 2;
    let after = |square: u8| {
        let mut next = machine.clone();
        let stop = play(&mut next, &(square + 1).to_string());
        assert!(
            next.instructions() - machine.instructions() < 600_000,
            "a move answers within 0.2 s"
        );
        (next, matches!(stop, Stop::Exit(0)))
    };
    if seen.len().is_multiple_of(40) {
        for square in squares_in(sets[0] | sets[1]) {
            let (next, has_ended) = after(square);
            assert!(
                has_ended && next.screen_text().ends_with(&format!("P{} WINS\n", 2 - mover)),
                "{}",
                next.screen_text()
            );
        }
    }
    for square in squares_in(FULL ^ sets[0] ^ sets[1]) {
        let mut sets = sets;
        sets[mover] |= 1 << square;
        if !seen.insert(sets) {
            continue;
        }
        let status = match () {
            _ if has_line(sets[mover]) => format!("P{} WINS", mover + 1),
            _ if sets[0] | sets[1] == FULL => format!("P{} TIES", mover + 1),
            _ => format!("P{}>_", 2 - mover),
        };
        let (next, has_ended) = after(square);
        assert_eq!(
            (next.screen_text(), has_ended),
            (model(sets[0], sets[1], &status), !status.ends_with('_'))
        );
        if !has_ended {
            explore(&next, sets, seen);
        }
    }
}

#[test]
fn the_game_agrees_with_a_model_on_every_position() {
    let mut machine = load(&build_game("printf").image, "");
    play(&mut machine, "x0<Up>");
    assert_eq!(machine.screen_text(), model(0, 0, "P1>_"));
    let mut seen = BTreeSet::from([[0, 0]]);
    explore(&machine, [0, 0], &mut seen);
    assert_eq!(seen.len(), 5478);
}

#[test]
fn without_its_win_gates_the_format_string_misses_a_win() {
    for (defines, status) in [(&[][..], "P1 WINS"), (&["WITHOUT_WIN_GATES"], "P2>_")] {
        let mut machine = load(&build("%include 'printf.asm'", defines).image, "");
        play(&mut machine, "14253");
        assert_eq!(machine.screen_text(), model(0x007, 0x018, status));
    }
}

/// Positional arguments are POSIX's, and Windows's C library lacks them.
#[cfg(unix)]
mod against_c {
    use super::*;
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;
    use std::ffi::{CStr, CString};

    const TEXTS: [&CStr; 3] = [c"", c"a", c"noughts"];

    #[derive(Clone, Copy, Debug)]
    enum Argument {
        Number(i16),
        Text(usize),
        Counter,
    }

    /// A conversion with `@` for each place where an argument's position may stand, and its arguments.
    fn conversion() -> impl Strategy<Value = (String, Vec<Argument>)> {
        let amount = |prefix: &'static str| {
            prop_oneof![
                Just((String::new(), None)),
                (1..12).prop_map(move |amount| (format!("{prefix}{amount}"), None)),
                (-4i16..12).prop_map(move |amount| (
                    format!("{prefix}*@"),
                    Some(Argument::Number(amount))
                )),
            ]
        };
        let value = prop_oneof![
            (
                prop::sample::select(&["", "-", "0", "+", " "][..]),
                prop_oneof![any::<i16>(), -9i16..10]
            )
                .prop_map(|(flag, number)| (flag, "d", Argument::Number(number))),
            (0..TEXTS.len()).prop_map(|text| ("", "s", Argument::Text(text))),
            (33i16..127).prop_map(|character| ("-", "c", Argument::Number(character))),
            prop::sample::select(&["n", "hhn"][..]).prop_map(|kind| ("", kind, Argument::Counter)),
        ];
        (value, amount(""), amount(".")).prop_map(|((flag, kind, value), width, precision)| {
            match kind {
                "n" | "hhn" => (format!("%@{kind}"), vec![value]),
                "c" => {
                    (format!("%@{flag}{}c", width.0), width.1.into_iter().chain([value]).collect())
                }
                _ => (
                    format!("%@{flag}{}{}{kind}", width.0, precision.0),
                    [width.1, precision.1, Some(value)].into_iter().flatten().collect(),
                ),
            }
        })
    }

    /// A format and its arguments. Positional ones take them last to first.
    fn case(
        conversions: Vec<(String, Vec<Argument>)>,
        is_positional: bool,
    ) -> (String, Vec<Argument>) {
        let total: usize = conversions.iter().map(|(_, arguments)| arguments.len()).sum();
        let (mut format, mut all) = (String::new(), Vec::new());
        for (mut text, arguments) in conversions {
            // The value's position is written first, though it is the last argument taken.
            for index in std::iter::once(arguments.len() - 1).chain(0..arguments.len() - 1) {
                let position = if is_positional {
                    format!("{}$", total - all.len() - index)
                } else {
                    String::new()
                };
                text = text.replacen('@', &position, 1);
            }
            format += &format!("<{text}>");
            all.extend(arguments);
        }
        if is_positional {
            all.reverse();
        }
        (format + "%%", all)
    }

    /// The text, then the count returned and the counter, a word each.
    fn from_c(format: &str, arguments: &[Argument]) -> Vec<u8> {
        let (mut buffer, mut counter) = ([0u8; 256], 0x5500i32);
        let counter_address = &raw mut counter as isize;
        let mut words = arguments.iter().map(|argument| match *argument {
            Argument::Number(number) => number.into(),
            Argument::Text(text) => TEXTS[text].as_ptr() as isize,
            Argument::Counter => counter_address,
        });
        let [a, b, c, d, e] = std::array::from_fn(|_| words.next().unwrap_or(0));
        let format = CString::new(format).unwrap();
        // SAFETY: each conversion has an argument of its kind, and the buffer's size is given.
        let count = unsafe {
            libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr(), a, b, c, d, e)
        };
        [&buffer[..count as usize], &(count as u16).to_le_bytes(), &(counter as u16).to_le_bytes()]
            .concat()
    }

    #[test]
    fn the_routine_agrees_with_the_c_library() {
        let strategy = (prop::collection::vec(conversion(), 1..4), any::<bool>())
            .prop_map(|(conversions, is_positional)| case(conversions, is_positional))
            .prop_filter("five arguments at most", |(_, arguments)| arguments.len() <= 5);
        let mut runner = TestRunner::deterministic();
        let cases: Vec<_> =
            (0..400).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();

        let (mut code, mut data) = (String::new(), String::new());
        for (number, (format, arguments)) in cases.iter().enumerate() {
            let word = |argument: &Argument| match argument {
                Argument::Number(number) => number.to_string(),
                Argument::Text(text) => format!("text{text}"),
                Argument::Counter => "counter".to_owned(),
            };
            code += &format!("mov si, format{number} | mov bx, arguments{number} | call try | ");
            data += &format!(
                "format{number}: db '{format}', 0 | arguments{number}: dw {} | ",
                arguments.iter().map(word).collect::<Vec<_>>().join(", ")
            );
        }
        let output = output_with(
            "printf.inc",
            &format!(
                "{code} mov ah, 4Ch | int 21h | try: mov word [counter], 5500h | call printf | mov [count], ax | mov dx, count | mov cx, 4 | jmp emit \
             | put_run: push cx | push dx | mov [count], al | .next: push cx | mov dx, count | mov cx, 1 | call emit | pop cx | loop .next | pop dx | pop cx | ret \
             | {data} count: dw 0 | counter: dw 0 | text0: db 0 | text1: db 'a', 0 | text2: db 'noughts', 0"
            ),
        );
        let mut rest = &output[..];
        for (format, arguments) in &cases {
            let expected = from_c(format, arguments);
            let actual = rest.split_off(..expected.len()).unwrap();
            assert_eq!(
                actual.escape_ascii().to_string(),
                expected.escape_ascii().to_string(),
                "{format} with {arguments:?}"
            );
        }
    }
}
