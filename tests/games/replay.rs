//! Boards in 15 bits and games in 18, against a plain enumeration.

use super::*;

const EXIT: &str = "mov ah, 4Ch | int 21h";

/// Every finished game, in order.
fn all_games() -> Vec<Vec<u8>> {
    fn extend(moves: &mut Vec<u8>, games: &mut Vec<Vec<u8>>) {
        let set =
            |skip| moves.iter().rev().skip(skip).step_by(2).map(|square| 1 << square).sum::<u16>();
        let (moved, to_move) = (set(0), set(1));
        if has_line(moved) || to_move | moved == FULL {
            return games.push(moves.clone());
        }
        for square in squares_in(FULL ^ to_move ^ moved) {
            moves.push(square);
            extend(moves, games);
            moves.pop();
        }
    }
    let mut games = Vec::new();
    extend(&mut Vec::new(), &mut games);
    games
}

#[test]
fn all_boards_round_trip_in_base_3() {
    // Each board gives its nine cells, and the board that setting them into a full one makes.
    let output = output_with(
        "board.inc",
        &format!(
            "xor si, si | .board: mov bp, 19682 | mov di, record | xor cx, cx \
         | .cell: mov ax, si | call get_cell | mov [di], dl | inc di | mov ax, bp | call set_cell | mov bp, ax | inc cx | cmp cl, 9 | jb .cell \
         | mov [di], bp | mov dx, record | mov cx, 11 | call emit | inc si | cmp si, 19683 | jb .board | {EXIT} | record: times 11 db 0"
        ),
    );
    let expected = (0..19683u16).flat_map(|board| {
        (0..9).map(move |square| (board / 3u16.pow(square) % 3) as u8).chain(board.to_le_bytes())
    });
    assert!(output.into_iter().eq(expected));
}

#[test]
fn base_4_loses_the_ninth_square() {
    let output = output_with(
        "board.inc",
        &format!(
            "mov di, record | xor cx, cx | .cell: xor ax, ax | mov dx, 2 | call set_cell_base4 | call get_cell_base4 | mov [di], dl | inc di \
         | inc cx | cmp cl, 9 | jb .cell | mov dx, record | call emit | {EXIT} | record: times 9 db 0"
        ),
    );
    assert_eq!(output, [2, 2, 2, 2, 2, 2, 2, 2, 0]);
}

#[test]
fn all_games_round_trip_through_their_codes() {
    let output = output_with(
        "history.inc",
        &format!(
            ".game: mov ax, [code] | mov dx, [code + 2] | mov di, moves | call unrank_game | jc .end \
         | mov si, di | call rank_game | mov [ranked], ax | mov [ranked + 2], dx | mov dx, ranked | add cx, 4 | call emit \
         | add word [code], 1 | adc word [code + 2], 0 | jmp .game | .end: {EXIT} | code: dd 0 | ranked: dd 0 | moves: times 9 db 0"
        ),
    );
    let games = all_games();
    assert_eq!(games.len(), 255_168);
    assert!(output.into_iter().eq(
        (0u32..).zip(games).flat_map(|(code, moves)| code.to_le_bytes().into_iter().chain(moves))
    ));
}

fn answer(image: &[u8], tail: &str) -> (String, u8) {
    let mut machine = load(image, tail);
    let Stop::Exit(code) = machine.run_to_stop(None) else { panic!("{tail} did not exit") };
    assert!(machine.elapsed().as_secs() < 1);
    (machine.screen_text().trim().to_owned(), code)
}

#[test]
fn scripts_get_moves_and_codes() {
    let image = build_game("replay").image;
    for (tail, text) in [
        (" /MOVES 100000", "4617539"),
        (" /MOVES 0", "1234567"),
        (" /moves 255167", "9876543"),
        (" /CODE 4617539", "100000"),
    ] {
        assert_eq!(answer(&image, tail), (text.to_owned(), 0));
    }
    for tail in [
        " /MOVES 255168",
        " /MOVES 99999999999",
        " /MOVES x",
        " /CODE 123",
        " /CODE 1123456",
        " /CODE 12345678",
        " 255168",
    ] {
        let (message, code) = answer(&image, tail);
        assert!(code == 1 && !message.is_empty(), "{tail}");
    }
}

#[test]
fn the_code_that_main_shows_replays_its_game() {
    let mut game = load(&build_game("main").image, "");
    play(&mut game, "cC21<Enter>X23<Enter>C11<Enter>X31<Enter>C22<Enter>X13<Enter>C33<Enter>");
    assert!(game.screen_text().contains("Game code 100000"), "{}", game.screen_text());

    let mut replay = load(&build_game("replay").image, " 100000");
    replay.run(replay.timebase().ms(1000), None);
    assert!(replay.is_blocked_on_key(), "it starts in under a second");
    let mut board = 0;
    for (turn, square) in [3, 5, 0, 6, 4, 2, 8].into_iter().enumerate() {
        play(&mut replay, "<Right>");
        board += 3u32.pow(square) * (1 + turn as u32 % 2);
        let row = replay.screen_text().lines().nth(15).unwrap().to_owned();
        assert!(row.split_whitespace().any(|word| word == board.to_string()), "{board} in {row}");
    }
}
