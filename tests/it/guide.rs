//! What the guide promises that its doctests cannot show.

#[test]
fn the_first_sample_is_the_outside_crate_word_for_word() {
    let sample = include_str!("../crates/sample/src/main.rs");
    assert!(include_str!("../../docs/guide.md").contains(&format!("```rust\n{sample}```\n")));
}
