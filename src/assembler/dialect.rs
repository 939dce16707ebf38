//! The assemblers whose sources lab86 takes.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Nasm,
    Masm,
    Tasm,
    Emu8086,
}
