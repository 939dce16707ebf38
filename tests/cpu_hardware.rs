//! Replays instruction tests recorded from real 8086 and 80286 chips (the SingleStepTests suites,
//! by Daniel Balsom). They are read from `LAB86_CPU_TESTS`, or else `../shared/cpu-tests`.

use lab86::{BareCpu, Model};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

const OVERFLOW: u16 = 0x0800;

#[derive(Deserialize)]
struct Test {
    name: String,
    idx: u32,
    bytes: Vec<u8>,
    initial: State,
    #[serde(rename = "final")]
    end: State,
}

#[derive(Deserialize)]
struct State {
    regs: BTreeMap<String, u16>,
    ram: Vec<(u32, u8)>,
}

#[test]
fn the_8086_model_matches_a_real_8086() {
    run_suite("8086", Model::I8086, 0xFFFF);
}

#[test]
fn the_386_model_matches_a_real_286() {
    run_suite("286", Model::I386, 0x0FFF);
}

fn run_suite(chip: &str, model: Model, flags_mask: u16) {
    let chosen = std::env::var_os("LAB86_CPU_TESTS").map(PathBuf::from);
    let required = chosen.is_some() || std::env::var_os("CI").is_some();
    let default = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/cpu-tests");
    let folder = chosen.unwrap_or(default).join(chip);
    if !folder.is_dir() {
        assert!(!required, "{} is missing", folder.display());
        return say(&format!("notice: {} is missing, so its tests did not run", folder.display()));
    }
    let metadata: Value =
        serde_json::from_slice(&std::fs::read(folder.join("metadata.json")).unwrap()).unwrap();
    let files: Vec<_> =
        std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()).collect();
    let results: Vec<Result<(), String>> = files
        .par_iter()
        .filter_map(|path| Some((path, path.file_name()?.to_str()?.strip_suffix(".json.gz")?)))
        .flat_map_iter(|(path, opcode)| {
            let mask = flags_mask & defined_flags(&metadata, opcode);
            let mut cpu = BareCpu::new(model);
            read_tests(path).into_iter().map(move |test| {
                let mask = if model == Model::I386 && shifts_by_many(opcode, &test) {
                    mask & !OVERFLOW
                } else {
                    mask
                };
                run_test(&mut cpu, &test, mask)
                    .map_err(|fault| format!("{opcode} #{} `{}`: {fault}", test.idx, test.name))
            })
        })
        .collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.clone().err()).collect();
    say(&format!("{chip}: {} passed, {} failed", results.len() - failures.len(), failures.len()));
    assert!(!results.is_empty(), "{} holds no tests", folder.display());
    assert!(failures.is_empty(), "{}", failures[..failures.len().min(40)].join("\n"));
}

/// Prints past the test runner's capture.
fn say(line: &str) {
    std::io::stdout().write_all(format!("\n{line}\n").as_bytes()).unwrap();
}

fn read_tests(path: &Path) -> Vec<Test> {
    let mut json = Vec::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap())
        .read_to_end(&mut json)
        .unwrap();
    serde_json::from_slice(&json).unwrap()
}

fn defined_flags(metadata: &Value, opcode: &str) -> u16 {
    let entry = match opcode.split_once('.') {
        Some((opcode, reg)) => &metadata["opcodes"][opcode]["reg"][reg],
        None => &metadata["opcodes"][opcode],
    };
    entry["flags-mask"].as_u64().map_or(0xFFFF, |mask| mask as u16)
}

/// Intel leaves OF undefined after a shift or rotate by more than 1.
fn shifts_by_many(opcode: &str, test: &Test) -> bool {
    let count = match &opcode[..2] {
        "C0" | "C1" => *test.bytes.last().unwrap(),
        "D2" | "D3" => test.initial.regs["cx"] as u8,
        _ => 0,
    };
    count & 0x1F > 1
}

fn run_test(cpu: &mut BareCpu, test: &Test, flags_mask: u16) -> Result<(), String> {
    for (name, &value) in &test.initial.regs {
        cpu.set_register(name, value).unwrap();
    }
    for &(address, value) in &test.initial.ram {
        cpu.set_byte(address, value);
    }
    cpu.step();

    let mut regs = test.initial.regs.clone();
    regs.extend(test.end.regs.clone());
    for (name, &expected) in &regs {
        let mask = if name == "flags" { flags_mask } else { 0xFFFF };
        let actual = cpu.register(name).unwrap();
        if (actual ^ expected) & mask != 0 {
            return Err(format!("{name} is {actual:04X}, not {expected:04X}"));
        }
    }

    let divides = ["div", "aam"].iter().any(|mnemonic| test.name.contains(mnemonic));
    let faulted = divides && regs["sp"] != test.initial.regs["sp"];
    let stacked = |offset| {
        (u32::from(regs["ss"]) * 16 + u32::from(regs["sp"].wrapping_add(offset))) & 0xF_FFFF
    };
    let ram: BTreeMap<u32, u8> = test.initial.ram.iter().chain(&test.end.ram).copied().collect();
    for (address, expected) in ram {
        let mask = match address {
            _ if faulted && address == stacked(4) => flags_mask as u8,
            _ if faulted && address == stacked(5) => (flags_mask >> 8) as u8,
            _ => 0xFF,
        };
        let actual = cpu.byte(address);
        if (actual ^ expected) & mask != 0 {
            return Err(format!("the byte at {address:05X} is {actual:02X}, not {expected:02X}"));
        }
    }
    Ok(())
}
