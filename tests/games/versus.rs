//! Walks the lines of play against the computer, reading its moves from the screen.

use super::*;

/// The player's squares and the computer's.
fn board(machine: &Machine) -> (u16, u16) {
    let cells = machine.vga().text_cells().unwrap();
    let marked = |left_by: usize| {
        let is_block = |square: &usize| {
            cells[(6 + square / 3 * 6) * 80 + 27 + square % 3 * 12 - left_by].character == 0xDB
        };
        (0..9).filter(is_block).map(|square| 1 << square).sum::<u16>()
    };
    (marked(0), marked(3) & !marked(0))
}

fn start(image: &[u8], tail: &str) -> Machine {
    let mut machine = load(image, tail);
    play(&mut machine, "");
    machine
}

/// Tries every move of the player's, and shows `judge` each position that the computer faced with
/// the square that it took. Gives how many games the player won.
fn walk(machine: &Machine, judge: &impl Fn(u16, u16, u16)) -> usize {
    let (player, computer) = board(machine);
    let try_square = |square: u8| {
        let mut next = machine.clone();
        play(&mut next, &(square + 1).to_string());
        let (after, text) = (board(&next), next.screen_text());
        assert_eq!(after.0, player | 1 << square);
        if has_line(after.0) || after.0 | computer == FULL {
            assert!(text.contains(if has_line(after.0) { "You win" } else { "Draw" }), "{text}");
            return usize::from(has_line(after.0));
        }
        assert_eq!((after.1 & computer, (after.1 ^ computer).count_ones()), (computer, 1));
        judge(after.0, computer, after.1 ^ computer);
        assert_eq!(text.contains("Computer wins"), has_line(after.1), "{text}");
        if has_line(after.1) || after.0 | after.1 == FULL { 0 } else { walk(&next, judge) }
    };
    squares_in(FULL ^ player ^ computer).map(try_square).sum()
}

fn completing(own: u16, other: u16) -> u16 {
    squares_in(FULL ^ own ^ other).map(|square| 1 << square).filter(|bit| has_line(own | bit)).sum()
}

#[test]
fn perfect_never_loses_from_either_side() {
    let image = build_game("versus").image;
    for options in ["/SEED:1", "/SEED:2", "/FIRST /SEED:1", "/FIRST /SEED:2"] {
        assert_eq!(
            walk(&start(&image, &format!(" /LEVEL:PERFECT {options}")), &|_, _, _| {}),
            0,
            "{options}"
        );
    }
}

#[test]
fn careful_takes_every_win_and_makes_every_block() {
    let image = build_game("versus").image;
    for options in ["/SEED:1", "/FIRST /SEED:2"] {
        walk(&start(&image, &format!(" /level:careful {options}")), &|player, computer, taken| {
            let opening = if computer == 0 && player & 0x10 == 0 { 0x10 } else { 0 };
            let due = [opening, completing(computer, player), completing(player, computer)]
                .into_iter()
                .find(|&set| set != 0);
            assert_ne!(
                taken & due.unwrap_or(FULL),
                0,
                "player {player:03X}, computer {computer:03X}"
            );
        });
    }
}

#[test]
fn human_overlooks_a_block_so_that_the_player_can_win() {
    let overlooked = std::cell::Cell::new(0);
    let wins = walk(&start(&build_game("versus").image, " /SEED:7"), &|player, computer, taken| {
        let (wins, blocks) = (completing(computer, player), completing(player, computer));
        assert!(wins == 0 || taken & wins != 0);
        overlooked
            .set(overlooked.get() + usize::from(wins == 0 && blocks != 0 && taken & blocks == 0));
    });
    assert!(wins > 0 && overlooked.get() > 0);
}

#[test]
fn one_seed_gives_one_game_however_long_the_player_thinks() {
    let image = build_game("versus").image;
    let game = |seed: u32, keys: &str| {
        let mut machine = start(&image, &format!(" /SEED:{seed}"));
        play(&mut machine, keys);
        board(&machine)
    };
    assert!((0..6).all(|seed| game(seed, "5123") == game(seed, "<wait 2s>5<wait 1s>123")));
    assert!((1..20).any(|seed| game(seed, "5") != game(0, "5")));
}

#[test]
fn the_arrows_and_the_mouse_take_squares() {
    let image = build_game("versus").image;
    for (keys, square) in [("<Up><Left><Enter>", 0), ("<click 460,295>", 8)] {
        let mut machine = start(&image, "");
        play(&mut machine, keys);
        assert_eq!(board(&machine), (1 << square, 0x10), "{keys}");
    }
}
