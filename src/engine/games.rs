//! The bundled games: their programs, their sources, and how each is played.

pub struct Game {
    pub name: &'static str,
    pub file_name: &'static str,
    pub image: &'static [u8],
    pub summary: &'static str,
    pub keys: &'static str,
}

macro_rules! game {
    ($name:literal, $extension:literal, $summary:expr, $keys:expr) => {
        Game {
            name: $name,
            file_name: concat!($name, $extension),
            image: include_bytes!(concat!("../../roms/", $name, $extension)),
            summary: $summary,
            keys: $keys,
        }
    };
}

macro_rules! sources {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../asm/", $path)))),*] };
}

const TYPED_MOVES: &str = "c starts, s closes; a move is X or C, line, column and Enter, as in X11";

/// The first is the one that a plain `lab86` plays.
pub static GAMES: [Game; 5] = [
    game!("main", ".com", "noughts and crosses for two", TYPED_MOVES),
    game!("vga", ".exe", "the same in 640x480 graphics", TYPED_MOVES),
    game!(
        "versus",
        ".com",
        "against the computer",
        "1 to 9, the arrows and Enter, or a click take a square; Esc leaves"
    ),
    game!("printf", ".com", "played by a format string", "take turns to type 1 to 9"),
    game!(
        "replay",
        ".com",
        "shows a game from its code",
        "give the code after --; the arrows, Home and End step; Esc leaves"
    ),
];

/// Each file of `asm/` and its text.
pub static SOURCES: &[(&str, &str)] = sources![
    "main.asm",
    "printf.asm",
    "replay.asm",
    "versus.asm",
    "vga.asm",
    "lib/board.inc",
    "lib/console.inc",
    "lib/cp437.inc",
    "lib/draw.inc",
    "lib/gates.inc",
    "lib/grid.inc",
    "lib/history.inc",
    "lib/match.inc",
    "lib/mouse.inc",
    "lib/numbers.inc",
    "lib/opponent.inc",
    "lib/pc.inc",
    "lib/printf.inc",
    "lib/rules.inc",
    "lib/screen.inc",
    "lib/typed.inc",
];

pub fn find(name: &str) -> Option<&'static Game> {
    GAMES.iter().find(|game| game.name.eq_ignore_ascii_case(name))
}
