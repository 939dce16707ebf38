//! The sound device on Linux and the BSDs: PulseAudio (which PipeWire also answers), or else ALSA.
//!
//! Their libraries are loaded at run time, so that neither is needed to build or start lab86.
//! Calling C is `unsafe`; each signature here is the one in `pulse/simple.h` or `alsa/asoundlib.h`.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::ptr::{null, null_mut};
use std::sync::mpsc::Receiver;

use libloading::Library;

use super::SAMPLE_RATE;

const LATENCY_MS: u32 = 60;

type Handle = *mut c_void;
type Text = *const c_char;

/// Plays until `chunks` closes.
pub fn play(chunks: Receiver<Vec<i16>>) {
    _ = pulse(&chunks).or_else(|| alsa(&chunks));
}

/// The library stays loaded: it may have started threads.
fn load(name: &str) -> Option<&'static Library> {
    // SAFETY: a system sound library's initialisers ask nothing of the caller.
    Some(Box::leak(Box::new(unsafe { Library::new(name) }.ok()?)))
}

#[repr(C)]
struct PaSampleSpec {
    format: c_int,
    rate: u32,
    channels: u8,
}

/// `maxlength`, `tlength`, `prebuf`, `minreq` and `fragsize`, in bytes.
type PaBufferAttr = [u32; 5];

fn pulse(chunks: &Receiver<Vec<i16>>) -> Option<()> {
    const PA_STREAM_PLAYBACK: c_int = 1;
    const PA_SAMPLE_S16NE: c_int = if cfg!(target_endian = "little") { 3 } else { 4 };
    const DEFAULT: u32 = u32::MAX;
    type New = unsafe extern "C" fn(
        Text,
        Text,
        c_int,
        Text,
        Text,
        &PaSampleSpec,
        *const c_void,
        &PaBufferAttr,
        *mut c_int,
    ) -> Handle;
    type Write = unsafe extern "C" fn(Handle, *const i16, usize, *mut c_int) -> c_int;
    type Free = unsafe extern "C" fn(Handle);

    let library = load("libpulse-simple.so.0")?;
    let spec = PaSampleSpec { format: PA_SAMPLE_S16NE, rate: SAMPLE_RATE, channels: 1 };
    let buffer = [DEFAULT, 2 * SAMPLE_RATE * LATENCY_MS / 1000, DEFAULT, DEFAULT, DEFAULT];
    // SAFETY: the stream is checked, used on this thread alone and freed once; lengths are the chunks' own.
    unsafe {
        let new = library.get::<New>(b"pa_simple_new").ok()?;
        let write = library.get::<Write>(b"pa_simple_write").ok()?;
        let free = library.get::<Free>(b"pa_simple_free").ok()?;
        let (name, purpose) = (c"lab86".as_ptr(), c"PC speaker".as_ptr());
        let stream = new(
            null(),
            name,
            PA_STREAM_PLAYBACK,
            null(),
            purpose,
            &spec,
            null(),
            &buffer,
            null_mut(),
        );
        if stream.is_null() {
            return None;
        }
        for chunk in chunks.iter().filter(|chunk| !chunk.is_empty()) {
            if write(stream, chunk.as_ptr(), size_of_val(&chunk[..]), null_mut()) < 0 {
                break;
            }
        }
        free(stream);
    }
    Some(())
}

/// ALSA prints its complaints unless it is given somewhere else to send them.
extern "C" fn ignore_error(
    _file: Text,
    _line: c_int,
    _function: Text,
    _error: c_int,
    _format: Text,
    _arguments: Handle,
) {
}

fn alsa(chunks: &Receiver<Vec<i16>>) -> Option<()> {
    const SND_PCM_STREAM_PLAYBACK: c_int = 0;
    const SND_PCM_FORMAT_S16: c_int = if cfg!(target_endian = "little") { 2 } else { 3 };
    const SND_PCM_ACCESS_RW_INTERLEAVED: c_int = 3;
    type SetHandler =
        unsafe extern "C" fn(extern "C" fn(Text, c_int, Text, c_int, Text, Handle)) -> Handle;
    type Open = unsafe extern "C" fn(*mut Handle, Text, c_int, c_int) -> c_int;
    type SetParams =
        unsafe extern "C" fn(Handle, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
    type Write = unsafe extern "C" fn(Handle, *const i16, c_ulong) -> c_long;
    type Recover = unsafe extern "C" fn(Handle, c_int, c_int) -> c_int;
    type Close = unsafe extern "C" fn(Handle) -> c_int;

    let library = load("libasound.so.2")?;
    // SAFETY: the device is checked, used on this thread alone and closed once; lengths are the chunks' own.
    unsafe {
        let set_params = library.get::<SetParams>(b"snd_pcm_set_params").ok()?;
        let write = library.get::<Write>(b"snd_pcm_writei").ok()?;
        let recover = library.get::<Recover>(b"snd_pcm_recover").ok()?;
        let close = library.get::<Close>(b"snd_pcm_close").ok()?;
        library.get::<SetHandler>(b"snd_lib_error_set_local").ok()?(ignore_error);
        let mut pcm = null_mut();
        if library.get::<Open>(b"snd_pcm_open").ok()?(
            &mut pcm,
            c"default".as_ptr(),
            SND_PCM_STREAM_PLAYBACK,
            0,
        ) < 0
        {
            return None;
        }
        if set_params(
            pcm,
            SND_PCM_FORMAT_S16,
            SND_PCM_ACCESS_RW_INTERLEAVED,
            1,
            SAMPLE_RATE,
            1,
            LATENCY_MS * 1000,
        ) == 0
        {
            for chunk in chunks {
                // After a pause the device has run dry, and must be started again.
                let written = write(pcm, chunk.as_ptr(), chunk.len() as c_ulong);
                if written < 0 && recover(pcm, written as c_int, 1) < 0 {
                    break;
                }
            }
        }
        close(pcm);
    }
    Some(())
}
