//! How each keyword is spelt, in lower case.

use super::{Condition, DataSize, Infix, Keyword, Prefix, Repetition, Simplified};
use crate::x86::Processor;

pub fn operator(word: &[u8]) -> Option<Keyword> {
    let prefix = |prefix| Some(Keyword::Prefix(prefix));
    let infix = |infix| Some(Keyword::Infix(infix));
    match word {
        b"not" => prefix(Prefix::Not),
        b"high" => prefix(Prefix::High),
        b"low" => prefix(Prefix::Low),
        b"highword" => prefix(Prefix::HighWord),
        b"lowword" => prefix(Prefix::LowWord),
        b"offset" | b"lroffset" => prefix(Prefix::Offset),
        b"seg" => prefix(Prefix::Seg),
        b"type" => prefix(Prefix::Type),
        b"this" => prefix(Prefix::This),
        b"short" => prefix(Prefix::Short),
        b"length" => prefix(Prefix::Length),
        b"size" => prefix(Prefix::Size),
        b"lengthof" => prefix(Prefix::LengthOf),
        b"sizeof" => prefix(Prefix::SizeOf),
        b"width" => prefix(Prefix::Width),
        b"mask" => prefix(Prefix::Mask),
        b"opattr" | b".type" | b"symtype" => prefix(Prefix::Attributes),
        b"small" => prefix(Prefix::Sized(2)),
        b"large" => prefix(Prefix::Sized(4)),
        b"or" => infix(Infix::Or),
        b"xor" => infix(Infix::Xor),
        b"and" => infix(Infix::And),
        b"eq" => infix(Infix::Eq),
        b"ne" => infix(Infix::Ne),
        b"lt" => infix(Infix::Lt),
        b"le" => infix(Infix::Le),
        b"gt" => infix(Infix::Gt),
        b"ge" => infix(Infix::Ge),
        b"mod" => infix(Infix::Mod),
        b"shl" => infix(Infix::Shl),
        b"shr" => infix(Infix::Shr),
        b"dup" => Some(Keyword::Dup),
        b"ptr" => Some(Keyword::Ptr),
        b"near" | b"near16" => Some(Keyword::Near),
        b"far" | b"far16" => Some(Keyword::Far),
        _ => None,
    }
}

pub fn data(word: &[u8]) -> Option<Keyword> {
    use DataSize::{Real, Signed, Unsigned};
    Some(match word {
        b"db" => Keyword::Define(Unsigned(1)),
        b"dw" => Keyword::Define(Unsigned(2)),
        b"dd" => Keyword::Define(Unsigned(4)),
        b"df" | b"dp" => Keyword::Define(Unsigned(6)),
        b"dq" => Keyword::Define(Unsigned(8)),
        b"dt" => Keyword::Define(Unsigned(10)),
        b"byte" => Keyword::Size(Unsigned(1)),
        b"word" => Keyword::Size(Unsigned(2)),
        b"dword" => Keyword::Size(Unsigned(4)),
        b"fword" => Keyword::Size(Unsigned(6)),
        b"qword" => Keyword::Size(Unsigned(8)),
        b"tbyte" => Keyword::Size(Unsigned(10)),
        b"sbyte" => Keyword::Size(Signed(1)),
        b"sword" => Keyword::Size(Signed(2)),
        b"sdword" => Keyword::Size(Signed(4)),
        b"real4" => Keyword::Size(Real(4)),
        b"real8" => Keyword::Size(Real(8)),
        b"real10" => Keyword::Size(Real(10)),
        b"equ" => Keyword::Equ,
        b"label" => Keyword::Label,
        b"struc" | b"struct" => Keyword::Struc,
        b"union" => Keyword::Union,
        b"record" => Keyword::Record,
        b"typedef" => Keyword::Typedef,
        _ => return None,
    })
}

pub fn structure(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"segment" => Keyword::Segment,
        b"ends" => Keyword::Ends,
        b"group" => Keyword::Group,
        b"assume" => Keyword::Assume,
        b"org" => Keyword::Org,
        b"even" => Keyword::Even,
        b"align" => Keyword::Align,
        b".model" => Keyword::Model,
        b".code" => Keyword::Simplified(Simplified::Code),
        b".data" => Keyword::Simplified(Simplified::Data),
        b".data?" => Keyword::Simplified(Simplified::BlankData),
        b".const" => Keyword::Simplified(Simplified::Const),
        b".fardata" => Keyword::Simplified(Simplified::FarData),
        b".fardata?" => Keyword::Simplified(Simplified::BlankFarData),
        b".stack" => Keyword::Simplified(Simplified::Stack),
        b".startup" => Keyword::Startup,
        b".exit" => Keyword::Exit,
        b"dosseg" | b".dosseg" => Keyword::Dosseg,
        b".alpha" => Keyword::Alpha,
        b"end" => Keyword::End,
        b"proc" => Keyword::Proc,
        b"endp" => Keyword::Endp,
        b"proto" => Keyword::Proto,
        b"invoke" => Keyword::Invoke,
        b"local" => Keyword::Local,
        b"public" => Keyword::Public,
        b"extrn" | b"extern" => Keyword::Extern,
        b"externdef" => Keyword::Global,
        b"comm" => Keyword::Comm,
        b"includelib" => Keyword::Includelib,
        b"alias" => Keyword::Alias,
        b".if" => Keyword::DotIf,
        b".elseif" => Keyword::DotElseIf,
        b".else" => Keyword::DotElse,
        b".endif" => Keyword::DotEndIf,
        b".while" => Keyword::DotWhile,
        b".endw" => Keyword::DotEndW,
        b".repeat" => Keyword::DotRepeat,
        b".until" => Keyword::DotUntil,
        b".untilcxz" => Keyword::DotUntilCxz,
        b".break" => Keyword::DotBreak,
        b".continue" => Keyword::DotContinue,
        _ => return None,
    })
}

pub fn text(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"include" => Keyword::Include,
        b"comment" => Keyword::Comment,
        b"macro" => Keyword::Macro,
        b"endm" => Keyword::Endm,
        b"exitm" => Keyword::Exitm,
        b"goto" => Keyword::Goto,
        b"purge" => Keyword::Purge,
        b"rept" | b"repeat" => Keyword::Repeat(Repetition::Count),
        b"while" => Keyword::Repeat(Repetition::While),
        b"irp" | b"for" => Keyword::Repeat(Repetition::Arguments),
        b"irpc" | b"forc" => Keyword::Repeat(Repetition::Characters),
        b"catstr" | b"textequ" => Keyword::Catstr,
        b"substr" => Keyword::Substr,
        b"instr" => Keyword::Instr,
        b"sizestr" => Keyword::Sizestr,
        b"else" => Keyword::Else,
        b"endif" => Keyword::EndIf,
        b".err" | b".err1" | b".err2" => Keyword::Error(None),
        b".errnz" => Keyword::Error(Some(Condition::IS_TRUE)),
        _ => return None,
    })
}

pub fn setting(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b".8086" => Keyword::Processor(Processor::I8086),
        b".186" => Keyword::Processor(Processor::I186),
        b".286" | b".286c" | b".286p" => Keyword::Processor(Processor::I286),
        b".386" | b".386c" | b".386p" => Keyword::Processor(Processor::I386),
        b".486" | b".486c" | b".486p" => Keyword::Processor(Processor::I486),
        b".586" | b".586p" | b".686" | b".686p" => Keyword::Processor(Processor::Later),
        b".radix" => Keyword::Radix,
        b"pushcontext" | b"pushstate" => Keyword::PushContext,
        b"popcontext" | b"popstate" => Keyword::PopContext,
        b"option" => Keyword::Option,
        b"name" => Keyword::Name,
        b".8087" | b".287" | b".387" | b".487" | b".587" | b".no87" | b".seq" | b"title"
        | b"subttl" | b"subtitle" | b"page" | b"echo" | b".list" | b".nolist" | b".xlist"
        | b".listall" | b".listif" | b".nolistif" | b".listmacro" | b".nolistmacro"
        | b".listmacroall" | b".lall" | b".sall" | b".xall" | b".lfcond" | b".sfcond"
        | b".tfcond" | b".cref" | b".nocref" | b".xcref" => Keyword::Ignored,
        _ => return None,
    })
}

pub fn tasm_only(word: &[u8]) -> Option<Keyword> {
    Some(match word {
        b"ideal" => Keyword::Ideal,
        b"masm" => Keyword::Masm,
        b"model" => Keyword::Model,
        b"codeseg" => Keyword::Simplified(Simplified::Code),
        b"dataseg" => Keyword::Simplified(Simplified::Data),
        b"udataseg" => Keyword::Simplified(Simplified::BlankData),
        b"const" => Keyword::Simplified(Simplified::Const),
        b"fardata" => Keyword::Simplified(Simplified::FarData),
        b"ufardata" => Keyword::Simplified(Simplified::BlankFarData),
        b"stack" => Keyword::Simplified(Simplified::Stack),
        b"startupcode" => Keyword::Startup,
        b"exitcode" => Keyword::Exit,
        b"pword" => Keyword::Size(DataSize::Unsigned(6)),
        b"evendata" => Keyword::Even,
        b"enum" => Keyword::Enum,
        b"tblptr" => Keyword::TablePointer,
        b"tblinst" => Keyword::TableInstance,
        b"tblinit" => Keyword::TableInit,
        b"arg" => Keyword::Arg,
        b"uses" => Keyword::Uses,
        b"global" => Keyword::Global,
        b"publicdll" => Keyword::Public,
        b"procdesc" => Keyword::Proto,
        b"jumps" => Keyword::Jumps(true),
        b"nojumps" => Keyword::Jumps(false),
        b"locals" => Keyword::Locals(true),
        b"nolocals" => Keyword::Locals(false),
        b"radix" => Keyword::Radix,
        b"err" => Keyword::Error(None),
        b"p8086" => Keyword::Processor(Processor::I8086),
        b"p186" => Keyword::Processor(Processor::I186),
        b"p286" | b"p286n" | b"p286p" => Keyword::Processor(Processor::I286),
        b"p386" | b"p386n" | b"p386p" => Keyword::Processor(Processor::I386),
        b"p486" | b"p486n" | b"p486p" => Keyword::Processor(Processor::I486),
        b"p586" | b"p586n" | b"p586p" => Keyword::Processor(Processor::Later),
        b"p8087" | b"p287" | b"p387" | b"p487" | b"p587" | b"pno87" | b"emul" | b"noemul"
        | b"smart" | b"nosmart" | b"masm51" | b"nomasm51" | b"quirks" | b"multerrs"
        | b"nomulterrs" | b"warn" | b"nowarn" | b"version" | b"display" | b"smallstack" => {
            Keyword::Ignored
        }
        _ => return None,
    })
}

/// The families that end in a condition's name: `IFDEF`, `ELSEIFDEF`, `.ERRDEF` and `ERRIFDEF`.
pub fn conditional(word: &[u8]) -> Option<Keyword> {
    let ending = |start: &[u8]| Condition::named(word.strip_prefix(start)?);
    (ending(b"if").map(Keyword::If))
        .or_else(|| ending(b"elseif").map(Keyword::ElseIf))
        .or_else(|| Some(Keyword::Error(Some(ending(b".err").or_else(|| ending(b"errif"))?))))
}
