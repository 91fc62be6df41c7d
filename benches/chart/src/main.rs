//! Draws the README's chart from the `ratios` line that each race printed on its last whole run.

use std::error::Error;
use std::fs;
use std::path::Path;

use bench_harness::geomean;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const RACES: [(&str, &str); 5] = [
    ("spark", "Hive's classes in Spark"),
    ("hive", "Java in Hive"),
    ("arrow-udf", "arrow-udf, kernels"),
    ("everyday", "arrow-udf, everyday"),
    ("datafusion", "DataFusion's built-ins"),
];
const TICKS: [f64; 7] = [0.1, 0.5, 1.0, 2.0, 4.0, 10.0, 50.0];
const WIN: RGBColor = RGBColor(31, 111, 235);
const LOSS: RGBColor = RGBColor(207, 34, 46);

fn ratios(suite: &str) -> Result<Vec<f64>, Box<dyn Error>> {
    let path = Path::new(&std::env::var("BENCH_RESULTS")?).join(suite);
    let missing = || format!("run `benches/run {suite}` first");
    let output = fs::read_to_string(path).map_err(|_| missing())?;
    let line = output.lines().find_map(|line| line.strip_prefix("ratios ")).ok_or_else(missing)?;
    Ok(line.split(' ').map(str::parse).collect::<Result<_, _>>()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let races = RACES.iter().map(|(suite, _)| ratios(suite)).collect::<Result<Vec<_>, _>>()?;
    let all = || races.iter().flatten().copied();
    let span = all().fold(1.0, f64::min) / 1.3..all().fold(1.0, f64::max) * 1.3;
    let ticks = TICKS.into_iter().filter(|tick| span.contains(tick)).collect();

    let page = SVGBackend::new("../docs/speed.svg", (760, 340)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(12)
        .margin_left(170)
        .x_label_area_size(48)
        .build_cartesian_2d(span.log_scale().with_key_points(ticks), 0.0..RACES.len() as f64)?;
    chart
        .configure_mesh()
        .disable_y_mesh()
        .light_line_style(TRANSPARENT)
        .x_label_formatter(&|ratio| format!("{ratio}x"))
        .x_desc("udfkit's speed over its peer's: a dot for each case, a bar at the geometric mean")
        .label_style(("sans-serif", 16))
        .draw()?;

    let text = |side| TextStyle::from(("sans-serif", 17)).pos(Pos::new(side, VPos::Center));
    for (place, (ratios, (_, peer))) in races.iter().zip(RACES).rev().enumerate() {
        let (middle, mean) = (place as f64 + 0.4, geomean(ratios));
        chart.draw_series(ratios.iter().enumerate().map(|(case, &ratio)| {
            let spread = (case % 5) as f64 * 0.08 - 0.16;
            let colour = if ratio < 1.0 { LOSS } else { WIN };
            Circle::new((ratio, middle + spread), 4, colour.mix(0.55).filled())
        }))?;
        let bar = [(mean, middle - 0.28), (mean, middle + 0.28)];
        chart.draw_series([PathElement::new(bar, BLACK.stroke_width(3))])?;
        let label = Text::new(format!("{mean:.1}x"), (mean, middle + 0.45), text(HPos::Center));
        chart.draw_series([label])?;
        page.draw_text(peer, &text(HPos::Left), (12, chart.backend_coord(&(1.0, middle)).1))?;
    }
    page.present()?;
    println!("drew docs/speed.svg");
    Ok(())
}
