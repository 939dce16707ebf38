//! What the compiler cannot know.

/// Has the compiler put this path out of the way, and keep it a branch: by itself it would merge
/// a short one into the usual path, or do its work there in advance.
#[inline(always)]
pub fn rarely() {
    #[cold]
    fn cold() {}
    cold();
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
