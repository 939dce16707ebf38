//! What a front end has to say about a range of source. It becomes a diagnostic if the last pass
//! still says it.

use crate::source::SourceRange;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Mistake {
    pub is_warning: bool,
    pub range: SourceRange,
    pub message: String,
    pub fix: Option<String>,
}

impl Mistake {
    pub fn error(range: SourceRange, message: impl Into<String>) -> Self {
        Self { is_warning: false, range, message: message.into(), fix: None }
    }

    pub fn warning(range: SourceRange, message: impl Into<String>) -> Self {
        Self { is_warning: true, ..Self::error(range, message) }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }
}
