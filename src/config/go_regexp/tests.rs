//! The two tables were checked against Go 1.26's `regexp`.

use crate::config::Pattern;

#[test]
fn patterns_that_the_two_syntaxes_read_differently_keep_gos_meaning() {
    for (pattern, text, expected) in [
        (r#"{"code":\d+}"#, r#"x{"code":42}"#, Some(r#"{"code":42}"#)),
        ("a{,3}", "aa{,3}", Some("a{,3}")),
        ("a{02}", "aa{02}", Some("a{02}")),
        ("a{ 2}", "aa", None),
        ("a{2,}?", "aaa", Some("aa")),
        (r"[\w-.]+", "/a-b.c/", Some("a-b.c")),
        ("[a&&b]+", "a&b", Some("a&b")),
        ("[a~~b]+", "a~b", Some("a~b")),
        ("[+--]+", "+,-.", Some("+,-")),
        ("[[a]+", "[a]", Some("[a")),
        ("[]a]+", "[a]", Some("a]")),
        ("[^]a]", "]ab", Some("b")),
        ("[[:^alpha:]x]+", "ax1b", Some("x1")),
        (r"\Q1+1\E+", "1+111", Some("1+111")),
        (r"\Q(a", "(a", Some("(a")),
        (r"\<a\>", "a <a>", Some("<a>")),
        (r"\d", "٣", None),
        (r"\w+", "éa", Some("a")),
        (r"\s", "\u{a0}\x0b", None),
        (r"[^\S]", "a b", Some(" ")),
        (r"\ba", "éa", Some("a")),
        (r"\101\0\x41\x{41}", "A\0AA", Some("A\0AA")),
        (r"\p{^Greek}\P{^Greek}\pN", "aβ1", Some("aβ1")),
        ("(?ii)A(?)(?-i:b)", "aB ab", Some("ab")),
        ("(?P<n>a)(?<n>b)", "ab", Some("ab")),
        ("a # b", "a # b", Some("a # b")),
        ("a$", "a\n", None),
        ("", "a", Some("")),
    ] {
        assert_eq!(Pattern::new(pattern).unwrap().find(text), expected, "{pattern}");
    }
}

#[test]
fn a_repetition_after_flags_is_refused_rather_than_misread() {
    assert!(Pattern::new("a(?i)*").is_err());
}

#[test]
fn patterns_that_go_refuses_are_refused_with_the_cause() {
    for (pattern, cause) in [
        ("a(?!b)", "look-ahead"),
        (r"(a)\1", "back-references"),
        ("a**", "follows another"),
        ("a++", "follows another"),
        ("*a", "repetition operator missing expression"),
        ("a{1001}", "at most 1000"),
        ("a{2,1}", "in order"),
        ("(?x)a", "flags"),
        ("[a", "never closed"),
        ("[b-a]", "backwards"),
        ("[[:vowel:]]", "unknown [:class:]"),
        (r"\u0041", "unknown escape"),
        (r"\x{110000}", "character code"),
        (r"\xé", "character code"),
        (r"\p{Klingon}", "not found"),
        ("a)", "unopened group"),
        ("a\\", "ends in a backslash"),
    ] {
        let error = Pattern::new(pattern).expect_err(pattern).to_string();
        assert!(error.contains(cause), "{pattern}: {error}");
    }
}
