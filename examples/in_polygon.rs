//! Point in polygon. `Parsed` reads a constant polygon once, and caches those from a column.

use udfkit::prelude::*;
use wkt::Wkt;
use wkt::types::Coord;

/// Whether a point is inside a polygon, which is given as well-known text.
///
/// ```sql
/// SELECT x, in_polygon(x, 2, 'POLYGON((0 0, 9 0, 9 9, 0 9, 0 0), (4 1, 6 1, 6 3, 4 3, 4 1))')
/// FROM (SELECT explode(array(1, 5, 10)) AS x) t;
/// -- 1   true
/// -- 5   false
/// -- 10  false
/// SELECT in_polygon(0, 0, 'POINT(0 0)');
/// -- error: expected a POLYGON
/// ```
#[udf]
fn in_polygon(x: f64, y: f64, shape: Parsed<Wkt>) -> Result<bool> {
    let Wkt::Polygon(polygon) = &*shape else { return Err("expected a POLYGON".into()) };
    // A ray from a point inside crosses the edges an odd number of times.
    let crosses = |[a, b]: &&[Coord; 2]| {
        (a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)
    };
    let edges = polygon.rings().iter().flat_map(|ring| ring.coords().array_windows());
    Ok(edges.filter(crosses).count() % 2 == 1)
}

udfkit::test_examples!();

fn main() -> Result<()> {
    let query = "SELECT in_polygon(1, 1, 'POLYGON((0 0, 4 0, 0 4, 0 0))')";
    println!("{}", Session::new()?.sql(query)?);
    Ok(())
}
