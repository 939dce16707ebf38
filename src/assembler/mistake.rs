//! What a front end has to say about a range of source. It becomes a diagnostic if the last pass
//! still says it.

use crate::source::SourceRange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake {
    pub is_warning: bool,
    pub range: SourceRange,
    pub message: String,
    pub fix: Option<String>,
    /// Each is one way to carry out the fix: a range, and the text to put there.
    pub mends: Vec<(SourceRange, String)>,
}

impl Mistake {
    pub fn error(range: SourceRange, message: impl Into<String>) -> Self {
        Self { is_warning: false, range, message: message.into(), fix: None, mends: Vec::new() }
    }

    pub fn warning(range: SourceRange, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(range, message) }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn mended_at(mut self, range: SourceRange, text: impl Into<String>) -> Self {
        self.mends.push((range, text.into()));
        self
    }

    /// `text` takes the place of what is at fault.
    pub fn mended_by(self, text: impl Into<String>) -> Self {
        let range = self.range;
        self.mended_at(range, text)
    }

    /// The fix is to write `text` instead.
    pub fn with_rewrite(self, text: String) -> Self {
        self.with_fix(format!("write `{text}`")).mended_by(text)
    }

    /// The fix is the word that was probably meant, if there is one.
    pub fn with_guess(self, meant: Option<&str>, otherwise: &str) -> Self {
        match meant {
            Some(meant) => self.with_fix(format!("did you mean `{meant}`?")).mended_by(meant),
            None => self.with_fix(otherwise),
        }
    }
}
