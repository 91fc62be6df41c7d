//! Writes five copies of the twenty functions, each with its own names and constants.

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=functions.txt");
    let copy = |number: u8| include_str!("functions.txt").replace('@', &number.to_string());
    let folder = std::env::var("OUT_DIR").expect("cargo sets it");
    std::fs::write(format!("{folder}/functions.rs"), (2..7).map(copy).collect::<String>())
}
