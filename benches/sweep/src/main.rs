//! Times every function in the registry, to find the slow and the superlinear ones.
//!
//! `benches/run sweep [FUNCTION…]` times each call through the Rust API on all the tables, and on
//! the `plain` table through a plugin and through the command that `UDFKIT_COMMAND` names. It
//! prints each call's nanoseconds a row, and then the rankings.
//!
//! `benches/run sweep --export FOLDER [FUNCTION…]` times nothing, and writes the same inputs for
//! other hosts: `TABLE.parquet` for each table, and `calls.tsv`. That has a line for each call and
//! case, with the function, its kind, the table, the arguments in SQL, and the column by which to
//! group an aggregate. Operators go by their function's name: `+`, `index`, `cast(x, 'type')`.

mod calls;
mod cases;
mod columns;
mod command;
mod files;
mod kernels;
mod report;
mod tables;

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use udfkit::{Registry, Result};
use udfkit_plugin::Library;

use self::calls::SweepCall;
use self::cases::Case;
use self::command::Command;
use self::report::Times;
use self::tables::Table;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let tables = tables::all();
    match &arguments[..] {
        [flag, folder, names @ ..] if flag == "--export" => {
            files::export(&select(names)?, &tables, folder.as_ref())
        }
        names => sweep(&select(names)?, &tables),
    }
}

/// The calls of the named functions, or of all.
fn select(names: &[String]) -> Result<Vec<SweepCall>> {
    let registry = Registry::linked()?;
    let functions = match names {
        [] => registry.functions().collect(),
        _ => names.iter().map(|name| registry.get(name)).collect::<Result<Vec<_>>>()?,
    };
    let calls = functions.into_iter().map(|function| calls::of(function.info()));
    Ok(calls.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn sweep(calls: &[SweepCall], tables: &[Table]) -> Result<()> {
    let plugin =
        env::current_exe()?.with_file_name(format!("{DLL_PREFIX}sweep_plugin{DLL_SUFFIX}"));
    let (linked, mut loaded) = (Registry::linked()?, Registry::default());
    Library::load(plugin)?.functions().iter().for_each(|function| loaded.insert(function.clone()));
    let plain = Case { table: tables::named(tables, "plain"), is_spread: false };
    let command = env::var_os("UDFKIT_COMMAND").map(|path| Command::new(path, plain.table, calls));
    let mut command = command.transpose()?;

    let mut time = |call| -> Result<Times> {
        let mut times = Times { call, linked: Default::default(), others: Vec::new() };
        let bound = call.bind(&linked, "")?;
        for case in cases::of(call, tables) {
            times.linked.insert(case.name(), kernels::time(call, &bound, case)?);
        }
        if loaded.find(&format!("rs_{}", call.function)).is_some() {
            let cost = kernels::time(call, &call.bind(&loaded, "rs_")?, plain)?;
            times.others.push(("plugin", cost.nanos));
        }
        if let Some(command) = &mut command {
            times.others.extend(command.time(call)?.map(|nanos| ("command", nanos)));
        }
        Ok(times)
    };
    let (mut all, mut failures) = (Vec::new(), 0);
    for call in calls {
        match time(call) {
            Ok(times) => {
                report::print_call(&times);
                all.push(times);
            }
            Err(error) => {
                eprintln!("{call}: {error}");
                failures += 1;
            }
        }
    }
    report::print_rankings(&all);
    if failures > 0 { Err(format!("{failures} calls failed").into()) } else { Ok(()) }
}
