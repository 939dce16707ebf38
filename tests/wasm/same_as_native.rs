use std::process::{Command, Stdio};

fn output_of(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_game_is_won_and_stepped_back_alike_in_webassembly() {
    let module = output_of(Command::new("bash").arg("build"));
    let native = lab86_wasm_test::account().unwrap();
    assert_eq!(output_of(Command::new("node").args(["run.mjs", module.trim()])), native);

    let moments: Vec<_> = native.split("> ").skip(1).collect();
    let count = |moment: &str| {
        moment.lines().nth(1).unwrap().split(' ').next().unwrap().parse::<u64>().unwrap()
    };
    let [_, won, before, start, counted, _] = moments[..] else { panic!("{native}") };
    assert!(won.contains("X wins") && !start.contains("X wins"), "{native}");
    assert!((1..count(won)).contains(&count(before)), "{native}");
    assert_eq!(count(start), 0);
    assert!(count(counted) > 5_000_000, "{native}");
}
