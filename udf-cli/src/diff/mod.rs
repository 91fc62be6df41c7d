//! `udfkit diff`: a Java function and its port, side by side in the user's own Spark.

mod call;
mod edges;
mod generated;
mod input;
mod java;
mod queries;
mod report;

use std::path::{Path, PathBuf};

use udfkit_core::{Error, FunctionInfo, Kind, Result};
use udfkit_plugin::Library;

use self::call::Call;
use self::input::{Input, InputOptions};
use self::java::JavaClass;
use self::queries::{JAVA, Queries, RUST, VIEW};
use self::report::Report;
use crate::console;
use crate::package::{Build, Engine};
use crate::spark::{Spark, SparkOptions};
use crate::trial::{print_report, scratch_folder};

const SETTINGS: [&str; 3] = [
    "spark.sql.catalogImplementation=hive",
    // The user's `${x}` is text.
    "spark.sql.variable.substitute=false",
    // Otherwise Spark 4 hides the originals' JARs from the session's tasks.
    "spark.sql.artifact.isolation.enabled=false",
];

/// Runs a Java function and its port side by side in your Spark, and reports where they differ
///
/// It packages the crate in this folder, and runs spark-submit from SPARK_HOME or the PATH. It exits
/// with 0 only if nothing differs.
#[derive(clap::Args)]
pub struct Diff {
    /// The call, under the Rust function's name: "slugify(title)". Each further call needs a --java of its own
    #[arg(required = true, value_name = "CALL", value_parser = |text: &str| Call::parse(text).map_err(|error| error.to_string()))]
    calls: Vec<Call>,

    /// The original: old.jar:com.acme.Slugify. Commas part several JARs; a class that Spark has needs none
    #[arg(long = "java", required = true, value_name = "JAR:CLASS", value_parser = JavaClass::parse)]
    originals: Vec<JavaClass>,

    /// The result type of one of Spark's Java UDFs, where its class does not tell it
    #[arg(long, value_name = "TYPE")]
    java_returns: Option<String>,

    #[command(flatten)]
    input: InputOptions,

    /// Compares only the rows that meet this SQL condition
    #[arg(long = "where", value_name = "CONDITION")]
    condition: Option<String>,

    /// An aggregate's groups, as after GROUP BY [default: all of the input, or small groups of edge values]
    #[arg(long, value_name = "KEYS")]
    group_by: Option<String>,

    /// The share of the larger one by which two floats may differ
    #[arg(long, value_name = "SHARE", default_value = "1e-9", value_parser = parse_tolerance)]
    tolerance: f64,

    /// Compares only the values, so that an int may stand for a bigint
    #[arg(long)]
    ignore_types: bool,

    /// Takes the port from this packaged JAR, and builds nothing
    #[arg(long, value_name = "JAR")]
    load: Option<PathBuf>,

    #[command(flatten)]
    build: Build,

    #[command(flatten)]
    spark: SparkOptions,
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("expected a number from 0 to below 1")
}

/// A call, with its two functions and what it runs on.
struct Pair<'a> {
    call: &'a Call,
    original: &'a JavaClass,
    port: &'a FunctionInfo,
    inputs: Vec<Input>,
}

impl Diff {
    pub fn run(self) -> Result<()> {
        if self.calls.len() != self.originals.len() {
            return Err("give one --java for each call, in the same order".into());
        }
        let scratch = scratch_folder()?;
        let java_jars = java::jars_for_spark(&self.originals, scratch.path())?;
        let jar = self.load.clone().map_or_else(|| self.build.package(Engine::Hive), Ok)?;
        let library = Library::load(&jar)?;
        let functions = &library.manifest().functions;
        let pairs = self.pairs(functions)?;

        let ports = scratch.path().join("ports.jar");
        java::copy_without_classes(&jar, functions, &ports)
            .map_err(|error| error.context(jar.display()))?;
        let mut spark = self.start_spark(&ports, scratch.path())?;
        for jar in &java_jars {
            spark.ask(&["add jar", jar])?;
        }
        let (mut verdict, mut gap) = (Ok(()), "");
        for pair in &pairs {
            for input in &pair.inputs {
                match self.compare(&mut spark, pair, input, gap) {
                    Ok(report) => verdict = verdict.and(report.verdict()),
                    Err(error) if spark.has_ended() => return Err(error),
                    Err(error) => {
                        spark.clear_progress();
                        console::report(&error);
                        verdict = Err("not every call was compared".into());
                    }
                }
                gap = "\n";
            }
        }
        verdict
    }

    fn pairs<'a>(&'a self, functions: &'a [FunctionInfo]) -> Result<Vec<Pair<'a>>> {
        let mut pairs = Vec::new();
        for (call, original) in self.calls.iter().zip(&self.originals) {
            let port =
                functions.iter().find(|function| function.names().any(|name| name == call.name));
            let port = port.ok_or_else(|| {
                let names: Vec<_> = functions.iter().map(|function| &*function.name).collect();
                format!("the JAR has no function `{}`. It has {}", call.name, names.join(", "))
            })?;
            pairs.push(Pair { call, original, port, inputs: self.input.inputs(port, call)? });
        }
        if self.group_by.is_some() && pairs.iter().all(|pair| pair.port.kind != Kind::Aggregate) {
            return Err("--group-by is for an aggregate, and no call is one".into());
        }
        Ok(pairs)
    }

    /// Java's own date classes go by the JVM's zone, so edge values need more than the session's.
    fn start_spark(&self, jar: &Path, scratch: &Path) -> Result<Spark> {
        let zone = self.input.is_generated().then_some(edges::ZONE);
        let executors_zone = zone.map(|zone| format!("spark.executorEnv.TZ={zone}"));
        let mut settings = SETTINGS.to_vec();
        settings.extend(executors_zone.as_deref());
        self.spark.start(jar, scratch, &settings, |command| {
            command.envs(zone.map(|zone| ("TZ", zone)));
        })
    }

    fn register(&self, spark: &mut Spark, pair: &Pair) -> Result<()> {
        let (class, returns) =
            (&pair.original.name, self.java_returns.as_deref().unwrap_or_default());
        let answer = spark.attempt(&[
            "sides",
            class,
            returns,
            &pair.port.name,
            &self.tolerance.to_string(),
        ])?;
        answer.map(drop).map_err(|failure| {
            Error::new(failure).context(format_args!("Spark cannot use {class}"))
        })
    }

    /// Prints the report as soon as it is known, and then the times.
    fn compare(&self, spark: &mut Spark, pair: &Pair, input: &Input, gap: &str) -> Result<Report> {
        let (Call { name, arguments, .. }, kind) = (pair.call, pair.port.kind);
        let title = format!("{name}({arguments}) on {}", input.title);
        let group_by =
            self.group_by.as_deref().or(self.input.is_generated().then_some(generated::GROUP));
        let queries = Queries {
            view: VIEW,
            kind,
            arguments,
            condition: self.condition.as_deref(),
            group_by: group_by.filter(|_| kind == Kind::Aggregate),
            shows_keys: self.group_by.is_some(),
        };
        self.register(spark, pair)?;
        spark.begin(&format!("Comparing {name}"));
        let report = self.report(spark, &queries, input).map_err(|error| error.context(&title))?;
        spark.clear_progress();
        print_report(&format!("{gap}{title}\n{report}"))?;

        spark.begin(&format!("Timing {name}"));
        let times = queries::times(spark, &queries, report.has_failures())?;
        spark.clear_progress();
        print_report(&times)?;
        Ok(report)
    }

    fn report(&self, spark: &mut Spark, queries: &Queries, input: &Input) -> Result<Report> {
        let arguments = input.arguments.iter().map(String::as_str);
        spark.ask(&[input.verb, VIEW].into_iter().chain(arguments).collect::<Vec<_>>())?;
        // A wrong column must not be blamed on a side.
        spark.ask(&["columns", &queries.arguments_alone()])?;
        let types = [
            queries
                .result_type(spark, JAVA)
                .map_err(|error| error.context("Java refuses the call"))?,
            queries
                .result_type(spark, RUST)
                .map_err(|error| error.context("Rust refuses the call"))?,
        ];
        Ok(Report {
            unit: if queries.kind == Kind::Aggregate { "group" } else { "row" },
            tolerance: self.tolerance,
            types: (!self.ignore_types && types[0] != types[1]).then_some(types),
            findings: queries.compare(spark)?,
        })
    }
}
