//! Text that jobs and kubelets wrote, kept within bounds and harmless to print.

use std::borrow::Cow;

/// An immutable string that is cheap to clone, and needs no allocation when short.
pub type Text = smol_str::SmolStr;

/// At most `limit` bytes of `text`, cut on a character boundary and marked as cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    const MARK: &str = "...";
    if text.len() <= limit {
        return Cow::Borrowed(text);
    }
    match limit.checked_sub(MARK.len()) {
        Some(room) => Cow::Owned(format!("{}{MARK}", &text[..text.floor_char_boundary(room)])),
        None => Cow::Borrowed(&text[..text.floor_char_boundary(limit)]),
    }
}

/// `text` with everything that a terminal would act on spelt out, except line feeds and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |c| is_active(c) && c != '\n' && c != '\t', |c| c.escape_default().collect())
}

/// Like [`printable`], and on one line, so that it cannot pass for another log record.
pub fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_active, |c| c.escape_default().collect())
}

/// For JSON or YAML whose strings are in double quotes. Their serializers escape most control
/// characters, but not those that reorder what is shown.
pub fn printable_document(document: &str) -> String {
    let spell = |c: char| format!("\\u{:04x}", u32::from(c));
    escape(document, |c| is_active(c) && c != '\n', spell).into_owned()
}

fn is_active(c: char) -> bool {
    // Beyond the controls: line separators, and the overrides that reorder what is shown.
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(text: &str, unwanted: fn(char) -> bool, spell: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(unwanted) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if unwanted(c) { spell(c) } else { String::from(c) }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_never_splits_a_character_or_passes_the_limit() {
        let text = "aé€😀aé€😀";
        for limit in 0..text.len() {
            let clipped = clip(text, limit);
            assert!(clipped.len() <= limit);
            assert!(text.starts_with(clipped.trim_end_matches('.')));
        }
        assert_eq!(clip(text, text.len()), text);
    }

    #[test]
    fn escapes_and_line_breaks_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}"), "a\\u{1b}[2J\nb\\u{202e}");
        assert_eq!(one_line("é\r\nINFO forged"), "é\\r\\nINFO forged");
    }
}
