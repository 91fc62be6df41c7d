//! Examples in Spark: one process, and a new session for each block.

use std::path::Path;

use udfkit_core::Result;
use udfkit_plugin::Manifest;

use super::Engine;
use crate::spark::{Spark, SparkOptions};
use crate::tokens::quote_name;
use crate::trial::Failure;

const SETTINGS: [&str; 5] = [
    // An example's tables must stay out of the user's metastore.
    "spark.sql.catalogImplementation=in-memory",
    // A function with a built-in's name hides it, as in the test kit.
    "spark.sql.functionResolution.sessionOrder=first",
    // The examples are HiveQL.
    "spark.sql.ansi.enabled=false",
    "spark.sql.mapKeyDedupPolicy=LAST_WIN",
    "spark.sql.session.timeZone=UTC",
];

pub struct Sessions {
    spark: Spark,
    registrations: Vec<String>,
}

impl Sessions {
    pub fn start(
        options: &SparkOptions,
        jar: &Path,
        manifest: &Manifest,
        folder: &Path,
        scratch: &Path,
    ) -> Result<Self> {
        // Spark reads a JAR's path as a URL.
        let copy = scratch.join("functions.jar");
        std::fs::copy(jar, &copy)?;
        let spark = options.start(&copy, scratch, &SETTINGS, |command| {
            command.current_dir(folder);
        })?;
        let mut registrations = Vec::new();
        for function in &manifest.functions {
            let class = function.class.as_deref().unwrap_or_default();
            let register = |name| {
                format!("CREATE OR REPLACE TEMPORARY FUNCTION {} AS '{class}'", quote_name(name))
            };
            registrations.extend(function.names().map(register));
        }
        Ok(Self { spark, registrations })
    }
}

impl Engine for Sessions {
    fn begin_block(&mut self, place: &str) -> Result<()> {
        self.spark.ask(&["new session"])?;
        self.spark.show_on_terminal(place);
        self.registrations
            .iter()
            .try_for_each(|statement| self.spark.ask(&["rows", statement]).map(drop))
    }

    fn set(&mut self, key: &str, value: &str) -> Result<Result<(), Failure>> {
        let key = if key == "hive.local.time.zone" { "spark.sql.session.timeZone" } else { key };
        // Spark keeps variables among its settings, under their bare names.
        let key = key.trim_start_matches("hivevar:").trim_start_matches("hiveconf:");
        Ok(self.spark.attempt(&["set", key, value])?.map(drop))
    }

    fn run(&mut self, statement: &str) -> Result<Result<String, Failure>> {
        let answer = self.spark.attempt(&["rows", statement])?;
        Ok(answer.map(|rows| rows.iter().map(|cells| cells.join("\t") + "\n").collect()))
    }

    fn end_block(&mut self) {
        self.spark.clear_progress();
    }
}
