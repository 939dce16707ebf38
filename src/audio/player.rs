//! Plays samples on the host, from a thread of its own. With no sound device there is only silence.

use std::sync::mpsc::{SyncSender, sync_channel};

use super::device;

/// Sound that the device has not taken after this many frames is dropped, so that it never lags.
const MAX_QUEUED_CHUNKS: usize = 12;

#[derive(Default)]
pub struct Player {
    /// Opened by the first sound, since most programs make none.
    queue: Option<SyncSender<Vec<i16>>>,
}

impl Player {
    pub fn play(&mut self, samples: Vec<i16>) {
        if self.queue.is_none() && samples.iter().all(|&sample| sample == 0) {
            return;
        }
        let queue = self.queue.get_or_insert_with(|| {
            let (queue, chunks) = sync_channel(MAX_QUEUED_CHUNKS);
            _ = std::thread::Builder::new().spawn(move || device::play(chunks));
            queue
        });
        _ = queue.try_send(samples);
    }
}
