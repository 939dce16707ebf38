//! The lab report: the state of a run, with its screen, findings and source.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use engine::debugger::Debugger;
use engine::screenshot;
use engine::state::Markup;
use serde::Serialize;
use text::{safe_lines, safe_markup};
use tsify::Tsify;

/// Of one variable, or of the other memory.
const MAX_ROWS: usize = 200;

#[derive(Serialize, Tsify)]
pub struct LabReport {
    pub html: String,
    pub text: String,
}

pub fn write(debugger: &Debugger) -> Result<LabReport> {
    let (session, ending) = debugger.outcome();
    let state = session.final_state(ending);
    let [mut html, mut text] =
        [Markup::Html, Markup::Text].map(|markup| state.write(markup, MAX_ROWS));
    if !session.machine().vga().is_blank() {
        let png = BASE64_STANDARD
            .encode(screenshot::encode(&session.machine().vga().frame(Default::default()))?);
        html += &format!(
            "<h3>Screen</h3>\n<img alt=\"The screen\" width=\"480\" height=\"360\" src=\"data:image/png;base64,{png}\">\n"
        );
    }
    let findings: Vec<_> = debugger.findings().map(ToString::to_string).collect();
    let sources = debugger.files().iter().filter(|file| !file.is_built_in);
    let sections = [("Output", session.machine().screen_text()), ("Findings", findings.join("\n"))];
    let sections =
        sections.into_iter().chain(sources.map(|file| (file.name.as_str(), file.text.to_string())));
    for (title, body) in sections.filter(|(_, body)| !body.is_empty()) {
        html += &format!(
            "<h3>{}</h3>\n<pre style=\"white-space: pre-wrap\">{}</pre>\n",
            safe_markup(title),
            safe_markup(&body)
        );
        text += &safe_lines(&format!("\n{title}\n\n{}\n", body.trim_end()));
    }
    Ok(LabReport { html, text })
}
