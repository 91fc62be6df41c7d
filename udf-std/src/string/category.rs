//! Unicode's general categories, which Java's rules for masks and words are written in.

pub(super) use unicode_properties::GeneralCategory as Category;
use unicode_properties::UnicodeGeneralCategory;

/// The commonest characters skip the search of Unicode's table.
#[inline(always)]
pub(super) fn category(character: char) -> Category {
    match character {
        'a'..='z' => Category::LowercaseLetter,
        'A'..='Z' => Category::UppercaseLetter,
        '0'..='9' => Category::DecimalNumber,
        ' ' => Category::SpaceSeparator,
        _ => character.general_category(),
    }
}
