//! The sound device on Windows and macOS.

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::SAMPLE_RATE;

const MAX_BACKLOG: usize = SAMPLE_RATE as usize / 5;
/// After running dry, playing starts again once this much has come.
const MIN_BACKLOG: usize = SAMPLE_RATE as usize / 25;

type Backlog = Arc<Mutex<VecDeque<i16>>>;

/// Plays until `chunks` closes.
pub fn play(chunks: Receiver<Vec<i16>>) {
    let backlog = Backlog::default();
    let Some(_stream) = start(backlog.clone()) else { return };
    for chunk in chunks {
        if let Some(mut backlog) = backlog.lock().ok().filter(|backlog| backlog.len() < MAX_BACKLOG)
        {
            backlog.extend(chunk);
        }
    }
}

/// The device keeps its own rate and channels, and samples are repeated or dropped to suit.
fn start(backlog: Backlog) -> Option<cpal::Stream> {
    let device = cpal::default_host().default_output_device()?;
    let config = device.default_output_config().ok()?.config();
    let (channels, rate) = (usize::from(config.channels), config.sample_rate);
    let (mut owed, mut sample, mut is_playing) = (0, 0, false);
    let fill = move |output: &mut [f32], _: &cpal::OutputCallbackInfo| {
        let Ok(mut backlog) = backlog.lock() else { return };
        is_playing = backlog.len() >= if is_playing { 1 } else { MIN_BACKLOG };
        for frame in output.chunks_mut(channels) {
            owed += SAMPLE_RATE;
            while owed >= rate {
                owed -= rate;
                sample = if is_playing { backlog.pop_front().unwrap_or(0) } else { 0 };
            }
            frame.fill(f32::from(sample) / f32::from(i16::MAX));
        }
    };
    let stream = device.build_output_stream(config, fill, |_| {}, None).ok()?;
    stream.play().ok()?;
    Some(stream)
}
