//! emu8086's robot, which walks a floor of walls and lamps.

use crate::devices::Timebase;

pub(super) const COMMAND: u16 = 9;
pub(super) const DATA: u16 = 10;
pub(super) const STATUS: u16 = 11;

const NEW_DATA: u8 = 1;
const BUSY: u8 = 2;
const FAILED: u8 = 4;
const TASK_MS: u64 = 150;

pub const COLUMNS: u8 = 9;
pub const ROWS: u8 = 6;
/// Nothing, a wall, an unlit lamp and a lit one; then the robot facing up, right, down and left.
pub const SIGNS: [char; 8] = ['.', '#', 'o', '*', '^', '>', 'v', '<'];
const FIRST_FLOOR: [&[u8; COLUMNS as usize]; ROWS as usize] =
    [b".......o.", b"..o.#....", b"....#....", b"*...#..*.", b".........", b"..o...##."];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Square {
    Empty,
    Wall,
    Lamp { is_lit: bool },
}

const SQUARES: [Square; 4] =
    [Square::Empty, Square::Wall, Square::Lamp { is_lit: false }, Square::Lamp { is_lit: true }];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Robot {
    floor: [[Square; COLUMNS as usize]; ROWS as usize],
    /// Its column and row.
    pub at: (u8, u8),
    /// Quarter turns clockwise from up.
    pub facing: u8,
    pub(super) command: u8,
    pub(super) data: u8,
    /// The status that the last task leaves, and the step at which it is done.
    outcome: u8,
    done_at: u64,
    task_steps: u64,
}

impl Robot {
    pub(super) fn new(timebase: Timebase) -> Self {
        let square =
            |sign: u8| SQUARES[SIGNS.iter().position(|&it| it == sign.into()).unwrap_or(0)];
        let floor = FIRST_FLOOR.map(|row| row.map(square));
        Self {
            floor,
            at: (0, 1),
            facing: 1,
            command: 0,
            data: 0,
            outcome: 0,
            done_at: 0,
            task_steps: timebase.ms(TASK_MS),
        }
    }

    pub fn square(&self, x: u8, y: u8) -> Square {
        let row = self.floor.get(usize::from(y));
        row.and_then(|row| row.get(usize::from(x))).copied().unwrap_or(Square::Wall)
    }

    /// The place in [`SIGNS`] of what stands there.
    pub fn sign(&self, x: u8, y: u8) -> usize {
        match SQUARES.iter().position(|&square| square == self.square(x, y)) {
            Some(sign) if (x, y) != self.at => sign,
            _ => SQUARES.len() + usize::from(self.facing),
        }
    }

    pub(super) fn set_square(&mut self, x: u8, y: u8, sign: i32) {
        let sign = sign as usize % SIGNS.len();
        if let Some(square) =
            self.floor.get_mut(usize::from(y)).and_then(|row| row.get_mut(usize::from(x)))
        {
            *square = SQUARES.get(sign).copied().unwrap_or(Square::Empty);
            if let Some(facing) = sign.checked_sub(SQUARES.len()) {
                (self.at, self.facing) = ((x, y), facing as u8);
            }
        }
    }

    pub(super) fn status(&self, now: u64) -> u8 {
        if now < self.done_at { BUSY } else { self.outcome }
    }

    pub(super) fn obey(&mut self, command: u8, now: u64) {
        self.command = command;
        let (across, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][usize::from(self.facing)];
        let (x, y) = (self.at.0.wrapping_add_signed(across), self.at.1.wrapping_add_signed(down));
        self.outcome = 0;
        match (command, self.square(x, y)) {
            (0, _) => return,
            (1, Square::Empty) => self.at = (x, y),
            (2, _) => self.facing = (self.facing + 3) % 4,
            (3, _) => self.facing = (self.facing + 1) % 4,
            (4, ahead) => {
                self.outcome = NEW_DATA;
                self.data = match ahead {
                    Square::Empty => 0,
                    Square::Lamp { is_lit: true } => 7,
                    Square::Lamp { is_lit: false } => 8,
                    Square::Wall => 255,
                };
            }
            (5 | 6, Square::Lamp { .. }) => {
                self.floor[usize::from(y)][usize::from(x)] = Square::Lamp { is_lit: command == 5 };
            }
            _ => self.outcome = FAILED,
        }
        self.done_at = now + self.task_steps;
    }
}
