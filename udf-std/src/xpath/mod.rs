//! The `xpath` family: XPath 1.0 on a document in a string.
//!
//! `quick-xml` reads the document. The paths are evaluated here, as Hive needs names that match in any
//! namespace, and a query needs bounded depth and time.

mod library;
mod search;
mod syntax;
mod tree;

use udfkit::prelude::*;

use self::search::{Focus, Found, Search};
use self::syntax::Xpath;
use self::tree::Tree;

/// What `read` makes of a path's value. `None` if the document is empty, or the path is none.
fn find<T>(
    xml: &str,
    path: &Xpath,
    read: impl for<'a> FnOnce(&Search<'a>, Found<'a>) -> Result<T>,
) -> Result<Option<T>> {
    let Some(expr) = path.0.as_ref().filter(|_| !xml.is_empty()) else { return Ok(None) };
    let tree = Tree::parse(xml)?;
    let search = Search::new(&tree, xml.len());
    read(&search, search.evaluate(expr, Focus::ROOT)?).map(Some)
}

fn find_number(xml: &str, path: &Xpath) -> Result<Option<f64>> {
    find(xml, path, |search, found| search.number(found))
}

/// The values of the text and attribute nodes that an XPath selects. Elements are left out.
///
/// The `xpath` functions need the `xml` feature, which the `udfkit` command has. A name in a path
/// matches in any namespace, and takes no prefix. Bad XML is an error. As in Hive, a bad path gives an
/// empty array here, and NULL in the others.
///
/// ```sql
/// SELECT xpath('<a><b>1</b><b>2.5</b></a>', 'a/b/text()');
/// -- ["1","2.5"]
/// ```
#[udf]
fn xpath(xml: &str, path: Parsed<Xpath>) -> Result<Vec<String>> {
    let values = find(xml, &path, |search, found| {
        let nodes = found.into_nodes()?.into_iter();
        Ok(nodes.filter_map(|node| search.tree.value(node).map(str::to_owned)).collect())
    });
    values.map(Option::unwrap_or_default)
}

/// The text of the first node that an XPath selects, or an empty string if there is none.
///
/// ```sql
/// SELECT xpath_string('<a><b>1</b><b>2.5</b></a>', 'a/b[2]');
/// -- 2.5
/// ```
#[udf]
fn xpath_string(xml: &str, path: Parsed<Xpath>, out: &mut Text) -> Result<Option<()>> {
    find(xml, &path, |search, found| search.text(found).map(|text| out.push_str(&text)))
}

/// Whether an XPath is true, or selects a node.
///
/// ```sql
/// SELECT xpath_boolean('<a><b>1</b><b>2.5</b></a>', 'a/b > 2');
/// -- true
/// ```
#[udf]
fn xpath_boolean(xml: &str, path: Parsed<Xpath>) -> Result<Option<bool>> {
    find(xml, &path, |_, found| Ok(found.is_true()))
}

/// An XPath's value as a double, or NaN if it is no number.
///
/// ```sql
/// SELECT xpath_double('<a><b>1</b><b>2.5</b></a>', 'sum(a/b)');
/// -- 3.5
/// ```
#[udf(aliases = ["xpath_number"])]
fn xpath_double(xml: &str, path: Parsed<Xpath>) -> Result<Option<f64>> {
    find_number(xml, &path)
}

/// An XPath's value as a float, or NaN if it is no number.
///
/// ```sql
/// SELECT xpath_float('<a><b>1</b><b>2.5</b></a>', 'a/b[2]');
/// -- 2.5
/// ```
#[udf]
fn xpath_float(xml: &str, path: Parsed<Xpath>) -> Result<Option<f32>> {
    Ok(find_number(xml, &path)?.map(|number| number as f32))
}

/// An XPath's value cut to a bigint, or 0 if it is no number.
///
/// ```sql
/// SELECT xpath_long('<a><b>1</b><b>2.5</b></a>', 'sum(a/b)');
/// -- 3
/// ```
#[udf]
fn xpath_long(xml: &str, path: Parsed<Xpath>) -> Result<Option<i64>> {
    Ok(find_number(xml, &path)?.map(|number| number as i64))
}

/// An XPath's value cut to an int, or 0 if it is no number.
///
/// ```sql
/// SELECT xpath_int('<a><b>1</b><b>2.5</b></a>', 'count(a/b)');
/// -- 2
/// ```
#[udf]
fn xpath_int(xml: &str, path: Parsed<Xpath>) -> Result<Option<i32>> {
    Ok(find_number(xml, &path)?.map(|number| number as i32))
}

/// An XPath's value cut to a smallint, or 0 if it is no number.
///
/// ```sql
/// SELECT xpath_short('<a><b>1</b><b>2.5</b></a>', 'a/b');
/// -- 1
/// ```
#[udf]
fn xpath_short(xml: &str, path: Parsed<Xpath>) -> Result<Option<i16>> {
    Ok(find_number(xml, &path)?.map(|number| number as i32 as i16))
}
