//! The 386's forms, on seeded random operands, against DOSBox's interpreter.

use crate::common::{Folder, dosbox};

const CARRY: u16 = 0x0001;
const ZERO: u16 = 0x0040;
const CARRY_AND_OVERFLOW: u16 = 0x0801;
const SHIFTED: u16 = 0x00C5;
const LOGIC: u16 = 0x08C5;
const ALL: u16 = 0x08D5;
/// EAX, EBX, ECX, EDX, the flags, and the variable in memory.
const RECORD: usize = 4 * 4 + 2 + 12;

/// Instructions, and the flags that Intel defines after them. `[m]` is a variable with one on each side.
fn forms() -> Vec<(String, u16)> {
    let mut forms = Vec::new();
    let mut add = |mnemonics: &str, operands: &[&str], flags: u16| {
        for mnemonic in mnemonics.split(' ') {
            forms.extend(operands.iter().map(|operands| (operands.replace('#', mnemonic), flags)));
        }
    };
    let two = ["# eax, ebx", "# ecx, [m]", "# [m], edx", "# ebx, 89ABCDEFh", "# dword [m], -3"];
    add("add adc sub sbb cmp mov", &two, ALL);
    add("and or xor test", &two, LOGIC);
    add("inc dec neg not", &["# eax", "# dword [m]"], ALL);
    add("mul imul", &["# ebx", "# dword [m]"], CARRY_AND_OVERFLOW);
    add(
        "imul",
        &["# eax, ebx", "# ax, bx", "# ecx, [m], -77", "# edx, ebx, 123456"],
        CARRY_AND_OVERFLOW,
    );
    add("div", &["or ebx, 10000h\nmovzx edx, dx\n# ebx"], 0);
    add("idiv", &["or ebx, 2\nand ebx, ~1\ncdq\n# ebx"], 0);
    add("shl shr sar", &["# eax, cl", "# dword [m], 7", "# ebx, 31"], SHIFTED);
    add("rol ror rcl rcr", &["# eax, cl", "# dword [m], 9"], CARRY);
    add("shl shr sar rol ror rcl rcr", &["# edx, 1"], CARRY_AND_OVERFLOW);
    add(
        "shld shrd",
        &["# eax, ebx, cl", "# [m], edx, 13", "# ax, bx, 5", "and cl, 15\n# [m], dx, cl"],
        SHIFTED,
    );
    add(
        "bt bts btr btc",
        &[
            "# eax, ebx",
            "# cx, dx",
            "# dword [m], 45",
            "sar ebx, 26\n# [m], ebx",
            "sar bx, 10\n# [m], bx",
        ],
        CARRY,
    );
    add("bsf bsr", &["# eax, ebx", "# cx, [m]"], ZERO);
    add("movzx movsx", &["# eax, bh", "# ecx, dx", "# bx, byte [m]", "# edx, word [m]"], ALL);
    add("seto setb sete setbe sets setp setl setle setne setg", &["# ah", "# byte [m]"], ALL);
    add("jo jb je jbe js jp jl jle jnb jge", &["# near $ + 7\nnot eax"], ALL);
    add("cwde cdq", &["#"], ALL);
    add("xchg", &["# eax, ecx", "# [m], ebx"], ALL);
    add(
        "lea",
        &["# eax, [ebx + ecx * 8 + 12345678h]", "# dx, [eax + ebx]", "# ecx, [bx - 5]"],
        ALL,
    );
    add("lodsd stosd scasd", &["mov di, m\nmov si, di\n#\nmov bx, si\nmov cx, di"], ALL);
    add(
        "movsd cmpsd",
        &[
            "mov si, m - 4\nmov di, m\nmov cx, 2\nrep #\nmov bx, di",
            "mov esi, m - 4\nmov edi, m\nmov ecx, 2\na32 rep #",
        ],
        ALL,
    );
    add("loop loope loopne jecxz", &["and ecx, 10001h\na32 # $ + 6\nnot eax"], LOGIC);
    add(
        "lfs lgs",
        &["# ax, [m]\nmov bx, fs\nmov cx, gs", "# eax, [m]\npush fs\npop gs\nmov ebx, gs"],
        ALL,
    );
    add(
        "push",
        &[
            "# ebx\npop dword [m]",
            "# dword -5\npop ax\npop dx",
            "# ecx\nmovzx esp, sp\nmov ax, [esp + 2]\npop edx",
        ],
        ALL,
    );
    add("pushad", &["#\nmov bp, sp\nmov [bp + 28], ebx\npopad"], ALL);
    add("mov", &["and ebx, 1\n# eax, [ebx * 4 + m]", "push ds\npop fs\n# [fs:m], ecx"], LOGIC);
    forms
}

/// Mostly random, and often at an edge.
fn operand(seed: &mut u64) -> u32 {
    *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    let edges = [0, 1, 0x7FFF_FFFF, 0x8000_0000, 0xFFFF_FFFF, 0xFFFF];
    edges.get((*seed >> 20) as usize % 20).copied().unwrap_or((*seed >> 32) as u32)
}

#[test]
fn the_386_forms_agree_with_dosbox() {
    const ROUNDS: usize = 40;
    let (forms, mut seed) = (forms(), 386);
    let operands: Vec<String> = (0..ROUNDS * 8).map(|_| operand(&mut seed).to_string()).collect();
    let mut source = String::new();
    for (number, (code, _)) in forms.iter().enumerate() {
        source += &format!(
            "mov word [next], operands\nform{number}: call load\n{code}\ncall record\njb form{number}\n"
        );
    }
    source += &format!(
        "ret\n\
         load: mov si, [next]\nmov di, m - 4\nmov cx, 6\nrep movsw\nmov ax, [si]\nand ax, {ALL}\npush ax\npopf\n\
         mov eax, [si + 4]\nmov ebx, [si + 8]\nmov ecx, [si + 12]\nmov edx, [si + 16]\nret\n\
         record: pushf\npop word [results + 16]\nmov [results], eax\nmov [results + 4], ebx\nmov [results + 8], ecx\nmov [results + 12], edx\n\
         mov ah, 40h\nmov bx, 1\nmov cx, {RECORD}\nmov dx, results\nint 21h\nadd word [next], 32\ncmp word [next], operands + {ROUNDS} * 32\nret\n\
         next: dw 0\nresults: times 22 db 0\nm: dq 0\noperands: dd {}",
        operands.join(", ")
    );
    let folder = Folder::new();
    folder.assemble("forms", &source);
    folder.run(&["forms.com", "--headless", "--stdout", "ours"]);
    dosbox::run(
        &folder,
        &["config -set \"cpu core=normal\"", "config -set \"cpu cycles=50000\"", "forms > theirs"],
    );

    let (ours, theirs) = (folder.read("ours"), folder.read("THEIRS"));
    assert_eq!([ours.len(), theirs.len()], [forms.len() * ROUNDS * RECORD; 2]);
    let records = ours.chunks(RECORD).zip(theirs.chunks(RECORD)).enumerate();
    let differences = records.filter_map(|(index, (ours, theirs))| {
        let (code, flags) = &forms[index / ROUNDS];
        let masked = |record: &[u8]| {
            [
                &record[..16],
                &(u16::from_le_bytes([record[16], record[17]]) & flags).to_le_bytes(),
                &record[18..],
            ]
            .concat()
        };
        (masked(ours) != masked(theirs)).then(|| {
            format!(
                "{code:?}, round {}:\n  {:02X?}\n  {:02X?}",
                index % ROUNDS,
                masked(ours),
                masked(theirs)
            )
        })
    });
    let differences: Vec<_> = differences.collect();
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(12)].join("\n")
    );
}
