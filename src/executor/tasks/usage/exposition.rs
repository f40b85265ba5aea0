//! Reads Prometheus's text format. A malformed line is skipped.

use std::borrow::Cow;

#[derive(Debug, PartialEq)]
pub struct Sample<'a> {
    pub name: &'a str,
    labels: Vec<(&'a str, Cow<'a, str>)>,
    pub value: f64,
}

impl Sample<'_> {
    pub fn label(&self, name: &str) -> Option<&str> {
        self.labels.iter().find(|label| label.0 == name).map(|label| &*label.1)
    }
}

pub fn samples(page: &str) -> impl Iterator<Item = Sample<'_>> {
    page.lines().filter_map(sample)
}

fn sample(line: &str) -> Option<Sample<'_>> {
    let (name, mut rest) = identifier(line)?;
    let mut labels = Vec::new();
    if let Some(inside) = after('{', rest) {
        rest = inside;
        while after('}', rest).is_none() {
            let (label, tail) = identifier(rest)?;
            let (value, tail) = quoted(after('=', tail)?)?;
            labels.push((label, value));
            rest = after(',', tail).or_else(|| after('}', tail).and(Some(tail)))?;
        }
        rest = after('}', rest)?;
    }
    // A timestamp or an exemplar may follow the value.
    let value = rest.split_ascii_whitespace().next()?.parse().ok()?;
    Some(Sample { name, labels, value })
}

fn after(mark: char, text: &str) -> Option<&str> {
    text.trim_ascii_start().strip_prefix(mark)
}

fn identifier(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ':')?;
    text.split_at_checked(end).filter(|_| end > 0)
}

fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let text = after('"', text)?;
    if let Some((plain, rest)) = text.split_once('"').filter(|(plain, _)| !plain.contains('\\')) {
        return Some((plain.into(), rest));
    }
    let (mut value, mut chars) = (String::new(), text.chars());
    loop {
        match chars.next()? {
            '"' => return Some((value.into(), chars.as_str())),
            '\\' => value.push(chars.next().map(|c| if c == 'n' { '\n' } else { c })?),
            c => value.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn comments_and_broken_lines_are_passed_over() {
        let page = "# HELP a x 1\na 1.5e3 1700000000\n\nb{ x = \"}, \\\"\\n\" , y=\"2\",} +Inf\r\n\
                    c{x=\"1\" y=\"2\"} 1\nd{x=\"open} 1\ne{x=1} 1\nf one\ng{}-2 # {id=\"1\"} 3";
        let read: Vec<_> = samples(page).collect();
        let values: Vec<_> = read.iter().map(|sample| (sample.name, sample.value)).collect();
        assert_eq!(values, [("a", 1500.0), ("b", f64::INFINITY), ("g", -2.0)]);
        assert_eq!((read[1].label("x"), read[1].label("y")), (Some("}, \"\n"), Some("2")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_a_client_library_writes_is_read_back(
            labels in prop::array::uniform2(r#"[a-c"\\n\n\r{},= #é😀]{0,12}"#),
            value in prop::num::f64::NORMAL,
        ) {
            let registry = prometheus::Registry::new();
            let gauge = crate::telemetry::metrics::gauge(&registry, "test_gauge", "Help.", &["x", "y"]);
            gauge.with_label_values(&labels).set(value);
            let page = prometheus::TextEncoder::new().encode_to_string(&registry.gather()).unwrap();
            let labels = vec![("x", labels[0].as_str().into()), ("y", labels[1].as_str().into())];
            let expected = Sample { name: "test_gauge", labels, value };
            prop_assert_eq!(samples(&page).collect::<Vec<_>>(), [expected]);
        }

        #[test]
        fn any_text_gives_at_most_a_sample_a_line(page in r#"(m\{?|x="|[1"\\{},= \né😀]){0,30}"#) {
            prop_assert!(samples(&page).count() <= page.lines().count());
        }
    }
}
