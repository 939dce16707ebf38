//! The ring of typed keys in the data area. It is empty when its head meets its tail.

use crate::bios::Call;
use crate::bios::data_area::{
    KEY_BUFFER, KEY_BUFFER_END, KEY_BUFFER_START, KEY_HEAD, KEY_TAIL, SEGMENT,
};
use crate::memory::{Far, Memory};

const LENGTH: u16 = 32;

pub fn install(call: &mut Call) {
    call.set_word(KEY_BUFFER_START, KEY_BUFFER.offset);
    call.set_word(KEY_BUFFER_END, KEY_BUFFER.offset + LENGTH);
    clear(call);
}

pub fn clear(call: &mut Call) {
    let start = call.word(KEY_BUFFER_START);
    call.set_word(KEY_HEAD, start);
    call.set_word(KEY_TAIL, start);
}

fn after(memory: &Memory, pointer: Far) -> u16 {
    let next = memory.peek_word(pointer).wrapping_add(2);
    if next >= memory.peek_word(KEY_BUFFER_END) { memory.peek_word(KEY_BUFFER_START) } else { next }
}

#[inline]
pub fn is_empty(memory: &Memory) -> bool {
    memory.peek_word(KEY_HEAD) == memory.peek_word(KEY_TAIL)
}

pub fn is_full(memory: &Memory) -> bool {
    after(memory, KEY_TAIL) == memory.peek_word(KEY_HEAD)
}

/// Adds a key, and says whether there was room.
pub fn put(call: &mut Call, key: u16) -> bool {
    let has_room = !is_full(&call.memory);
    if has_room {
        call.set_word(Far::new(SEGMENT, call.memory.peek_word(KEY_TAIL)), key);
        call.set_word(KEY_TAIL, after(&call.memory, KEY_TAIL));
    }
    has_room
}

#[inline]
pub fn peek(memory: &Memory) -> Option<u16> {
    (!is_empty(memory)).then(|| memory.peek_word(Far::new(SEGMENT, memory.peek_word(KEY_HEAD))))
}

pub fn remove(call: &mut Call) {
    call.set_word(KEY_HEAD, after(&call.memory, KEY_HEAD));
    call.bios.has_read_keys = true;
    call.devices.keyboard.held_back = false;
}
