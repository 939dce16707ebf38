//! The PC speaker as samples: for the host's loudspeaker, or for a WAV file.

#[cfg(any(windows, target_os = "macos"))]
#[path = "device_cpal.rs"]
mod device;
#[cfg(not(any(windows, target_os = "macos")))]
#[path = "device_unix.rs"]
mod device;
mod player;
mod wav;

pub use player::Player;
pub use wav::WavFile;

use engine::synth::SAMPLE_RATE;
