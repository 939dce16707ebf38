//! Turns a signal to stop into a request, so that results are written and the terminal is restored first.

#[cfg(unix)]
pub use unix::{catch, end_if_caught, wait_for_stdin, was_caught};

/// Does work that a signal must not cut in two. It is short, or looks at [`was_caught`].
pub fn held_back<T>(work: impl FnOnce() -> T) -> T {
    catch();
    let result = work();
    end_if_caught();
    result
}

#[cfg(unix)]
mod unix {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    /// The signal's number, or zero.
    static CAUGHT: AtomicUsize = AtomicUsize::new(0);

    /// A run that is stuck, say on a full pipe, is ended by an alarm this long after the signal.
    const GRACE_SECONDS: u32 = 5;

    pub fn catch() {
        for signal in
            [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal))
        {
            let note = move || {
                if CAUGHT.swap(signal as usize, Ordering::Relaxed) == 0 {
                    // SAFETY: `alarm` takes no pointers.
                    unsafe { libc::alarm(GRACE_SECONDS) };
                }
            };
            // SAFETY: a handler may use atomics and `alarm`. A signal that cannot be caught keeps its usual effect.
            _ = unsafe { signal_hook::low_level::register(signal, note) };
        }
    }

    /// As under `nohup`.
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: all zeroes is a valid `sigaction`, and with no new action this only reads.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    }

    pub fn was_caught() -> bool {
        CAUGHT.load(Ordering::Relaxed) != 0
    }

    /// Dies of the signal, as the parent expects.
    pub fn end_if_caught() {
        if was_caught() {
            _ = signal_hook::low_level::emulate_default_handler(
                CAUGHT.load(Ordering::Relaxed) as i32
            );
        }
    }

    /// Returns when stdin can be read or a signal is caught. A plain read would sleep through one.
    pub fn wait_for_stdin() {
        const RECHECK_MS: i32 = 200;
        let mut stdin = libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
        // SAFETY: the list has the one descriptor that the count says.
        while !was_caught() && unsafe { libc::poll(&mut stdin, 1, RECHECK_MS) } == 0 {}
    }
}

// Elsewhere Ctrl+C keeps its usual effect, and in the terminal front end it is a key.
#[cfg(not(unix))]
pub fn catch() {}

#[cfg(not(unix))]
pub fn was_caught() -> bool {
    false
}

#[cfg(not(unix))]
pub fn end_if_caught() {}

#[cfg(not(unix))]
pub fn wait_for_stdin() {}
