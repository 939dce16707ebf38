//! The PC speaker as samples: for the host's loudspeaker, or for a WAV file.

#[cfg(any(windows, target_os = "macos"))]
#[path = "device_cpal.rs"]
mod device;
#[cfg(not(any(windows, target_os = "macos")))]
#[path = "device_unix.rs"]
mod device;
mod player;
mod synth;
mod wav;

pub use player::Player;
pub use synth::Synth;
pub use wav::WavFile;

/// Samples a second, of one 16-bit channel.
pub const SAMPLE_RATE: u32 = 44_100;
