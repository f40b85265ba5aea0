//! Rewrites a regexp from Go's syntax into that of the `regex` crate.
//!
//! The two look alike, but the crate refuses a literal `{` and `\Q..\E`, gives a meaning to `\<`
//! and `[a&&b]`, and takes `\d`, `\s`, `\w` and `\b` for Unicode. So nothing is passed through:
//! each construct is recognised as Go would, and written out in a form with only one reading.
//! One oddity that Go accepts is refused: a repetition straight after flags, as in `a(?i)*`.

#[cfg(test)]
mod tests;

type Result<T> = std::result::Result<T, &'static str>;

const MAX_REPEAT: u32 = 1000;
const NAMED_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

pub fn rewrite(source: &str) -> Result<String> {
    let mut rewriter = Rewriter { rest: source, out: String::new() };
    let mut after_repetition = false;
    while !rewriter.rest.is_empty() {
        let is_repetition = rewriter.repetition()?;
        if is_repetition && after_repetition {
            return Err("one repetition follows another");
        }
        if !is_repetition {
            rewriter.atom()?;
        }
        after_repetition = is_repetition;
    }
    Ok(rewriter.out)
}

struct Rewriter<'a> {
    rest: &'a str,
    out: String,
}

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, and `end` itself.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    fn literal(&mut self, character: char) {
        if character.is_ascii_alphanumeric() {
            self.out.push(character);
        } else {
            self.out += &format!("\\x{{{:x}}}", u32::from(character));
        }
    }

    fn repetition(&mut self) -> Result<bool> {
        let length = match self.rest.chars().next() {
            Some('*' | '+' | '?') => Some(1),
            Some('{') => counted_repetition(self.rest)?,
            _ => None,
        };
        let Some(length) = length else { return Ok(false) };
        let (operator, rest) = self.rest.split_at(length);
        self.out += operator;
        self.rest = rest;
        if self.eat("?") {
            self.out.push('?');
        }
        Ok(true)
    }

    fn atom(&mut self) -> Result<()> {
        for (go, rust) in
            [(r"\A", r"\A"), (r"\z", r"\z"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)")]
        {
            if self.eat(go) {
                self.out += rust;
                return Ok(());
            }
        }
        if self.eat(r"\Q") {
            let text = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            text.chars().for_each(|character| self.literal(character));
        } else if self.eat("(") {
            self.group()?;
        } else if self.eat("[") {
            self.class()?;
        } else if self.rest.starts_with([')', '|', '.', '^', '$']) {
            let operator = self.next();
            self.out.extend(operator);
        } else if !self.escaped_class()? {
            let character = self.character()?;
            self.literal(character);
        }
        Ok(())
    }

    /// Nothing reads captures, so no group is made to capture.
    fn group(&mut self) -> Result<()> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err("Go's regexps have no look-ahead or look-behind");
        }
        if self.eat("?P<") || self.eat("?<") {
            let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
            let name = self.until(">").filter(|name| !name.is_empty() && name.chars().all(is_word));
            name.ok_or("a group's name must be letters, digits or underscores")?;
        } else if self.eat("?") {
            return self.flags();
        }
        self.out += "(?:";
        Ok(())
    }

    fn flags(&mut self) -> Result<()> {
        const UNKNOWN: &str = "the flags after (? are i, m, s and U";
        let (flags, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(UNKNOWN)?);
        let (set, cleared) = flags.split_once('-').unwrap_or((flags, ""));
        if flags.ends_with('-') || !set.chars().chain(cleared.chars()).all(|c| "imsU".contains(c)) {
            return Err(UNKNOWN);
        }
        // Go allows a flag to be named twice.
        let on = "imsU".chars().filter(|&flag| set.contains(flag) && !cleared.contains(flag));
        let off = "imsU".chars().filter(|&flag| cleared.contains(flag));
        let flags: String = on.chain((!cleared.is_empty()).then_some('-')).chain(off).collect();
        self.rest = rest;
        match self.next() {
            Some(')') if flags.is_empty() => {}
            end => self.out += &format!("(?{flags}{}", end.unwrap_or(')')),
        }
        Ok(())
    }

    fn class(&mut self) -> Result<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        // The first member may be a bare `]`.
        loop {
            if !self.named_class()? && !self.escaped_class()? {
                self.range()?;
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn range(&mut self) -> Result<()> {
        let low = self.character()?;
        self.literal(low);
        if !self.rest.starts_with("-]") && self.eat("-") {
            let high = self.character()?;
            if high < low {
                return Err("a range of characters runs backwards");
            }
            self.out.push('-');
            self.literal(high);
        }
        Ok(())
    }

    fn named_class(&mut self) -> Result<bool> {
        let found = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
        let Some((name, rest)) = found else { return Ok(false) };
        if !NAMED_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
            return Err("unknown [:class:]");
        }
        self.out += &format!("[[:{name}:]]");
        self.rest = rest;
        Ok(true)
    }

    fn escaped_class(&mut self) -> Result<bool> {
        let letter = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let Some(letter) = letter.filter(|letter| "dswpDSWP".contains(*letter)) else {
            return Ok(false);
        };
        self.rest = &self.rest[2..];
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r\x20".into(),
            'w' => "0-9A-Za-z_".into(),
            _ => {
                let name = if self.eat("{") {
                    self.until("}").map(String::from)
                } else {
                    self.next().map(String::from)
                };
                let name = name.unwrap_or_default();
                negated ^= name.starts_with('^');
                let name = name.strip_prefix('^').unwrap_or(&name);
                if name.is_empty()
                    || !name.chars().all(|c| c.is_ascii_alphabetic() || "_- ".contains(c))
                {
                    return Err(r"\p needs the name of a Unicode class");
                }
                format!(r"\p{{{name}}}")
            }
        };
        self.out += &format!("[{}{members}]", if negated { "^" } else { "" });
        Ok(true)
    }

    /// One character, plain or escaped. Only inside a class can the text have run out.
    fn character(&mut self) -> Result<char> {
        if !self.eat("\\") {
            return self.next().ok_or("a [ is never closed");
        }
        let is_octal = |c: char| c.is_digit(8);
        let octal_digits = self.rest.chars().take(3).take_while(|&c| is_octal(c)).count();
        if octal_digits > 1 || self.rest.starts_with('0') {
            return self.code_point(octal_digits, 8);
        }
        match self.next().ok_or("it ends in a backslash")? {
            'x' if self.eat("{") => {
                let character = self.code_point(self.rest.find('}').unwrap_or(0), 16);
                self.eat("}");
                character
            }
            'x' => self.code_point(2, 16),
            'a' => Ok('\x07'),
            'f' => Ok('\x0c'),
            'n' => Ok('\n'),
            'r' => Ok('\r'),
            't' => Ok('\t'),
            'v' => Ok('\x0b'),
            '1'..='9' => Err("Go's regexps have no back-references"),
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => Ok(other),
            _ => Err("unknown escape after a backslash"),
        }
    }

    fn code_point(&mut self, length: usize, radix: u32) -> Result<char> {
        const INVALID: &str = "an escape gives no valid character code";
        let (digits, rest) = self.rest.split_at_checked(length).ok_or(INVALID)?;
        self.rest = rest;
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        code.and_then(char::from_u32).ok_or(INVALID)
    }
}

/// The length of the `{n}`, `{n,}` or `{n,m}` that `text` begins with. Any other `{` is a literal.
fn counted_repetition(text: &str) -> Result<Option<usize>> {
    let Some((counts, _)) = text[1..].split_once('}') else { return Ok(None) };
    let count = |digits: &str| {
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        (is_number && (digits == "0" || !digits.starts_with('0')))
            .then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let (min, max) = match counts.split_once(',') {
        None => (count(counts), count(counts)),
        Some((min, "")) => (count(min), count(min)),
        Some((min, max)) => (count(min), count(max)),
    };
    match min.zip(max) {
        None => Ok(None),
        Some((min, max)) if min <= max && max <= MAX_REPEAT => Ok(Some(counts.len() + 2)),
        Some(_) => Err("repetition counts must be in order, and at most 1000"),
    }
}
